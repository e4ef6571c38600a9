package acme;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.UDFContext;

/** Writes name=value, and through its committer a file COMMITTED. It fails on the value "throw". */
public class Pairs extends StoreFunc {
    private String signature;
    private RecordWriter<Object, Object> writer;

    public static class Marking extends TextOutputFormat<Object, Object> {
        @Override
        public OutputCommitter getOutputCommitter(TaskAttemptContext task) throws IOException {
            return new FileOutputCommitter(getOutputPath(task), task) {
                @Override
                public void commitJob(JobContext job) throws IOException {
                    super.commitJob(job);
                    Path mark = new Path(FileOutputFormat.getOutputPath(job), "COMMITTED");
                    mark.getFileSystem(job.getConfiguration()).create(mark).close();
                    if (job.getConfiguration().getBoolean("acme.fail.commit", false)) {
                        throw new IOException("the commit broke off");
                    }
                }
            };
        }
    }

    private Properties own() {
        return UDFContext.getUDFContext().getUDFProperties(getClass(), new String[] {signature});
    }

    @Override
    public void setStoreFuncUDFContextSignature(String signature) {
        this.signature = signature;
    }

    @Override
    public void checkSchema(ResourceSchema schema) throws IOException {
        if (Arrays.asList(schema.fieldNames()).contains(null)) {
            throw new IOException("every field needs a name");
        }
        own().put("names", schema.fieldNames());
    }

    @Override
    public void setStoreLocation(String location, Job job) {
        FileOutputFormat.setOutputPath(job, new Path(location));
    }

    @Override
    public OutputFormat<?, ?> getOutputFormat() {
        return new Marking();
    }

    @Override
    @SuppressWarnings("unchecked")
    public void prepareToWrite(RecordWriter writer) {
        this.writer = writer;
    }

    @Override
    public void putNext(Tuple row) throws IOException {
        List<String> pairs = new ArrayList<>();
        for (String name : (String[]) own().get("names")) {
            pairs.add(name + "=" + row.get(pairs.size()));
        }
        try {
            if (row.getAll().contains("throw")) {
                throw new IllegalStateException("a bad row");
            }
            writer.write(null, String.join(" ", pairs));
        } catch (InterruptedException error) {
            throw new IOException(error);
        }
    }

    @Override
    public void cleanupOnFailure(String location, Job job) {
        System.err.println("cleaned up");
    }
}
