package acme;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.pig.Expression;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPushDown;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceStatistics;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.impl.util.Utils;

/** Reads no file: the location is a count, and the rows come from splits of its own, of 1000 each. */
public class Numbers extends LoadFunc implements LoadMetadata, LoadPushDown {
    private String signature;
    private Range range;
    private int[] fields;

    public static class Range extends InputSplit implements Writable {
        int next, end;

        @Override
        public long getLength() {
            return end - next;
        }

        @Override
        public String[] getLocations() {
            return new String[0];
        }

        @Override
        public void write(DataOutput to) throws IOException {
            to.writeInt(next);
            to.writeInt(end);
        }

        @Override
        public void readFields(DataInput from) throws IOException {
            next = from.readInt();
            end = from.readInt();
        }
    }

    public static class Ranges extends InputFormat<Object, Object> {
        @Override
        public List<InputSplit> getSplits(JobContext job) {
            List<InputSplit> splits = new ArrayList<>();
            for (int start = 0, count = job.getConfiguration().getInt("count", 0); start < count; start += 1000) {
                Range range = new Range();
                range.next = start;
                range.end = Math.min(start + 1000, count);
                splits.add(range);
            }
            return splits;
        }

        @Override
        public RecordReader<Object, Object> createRecordReader(InputSplit split, TaskAttemptContext task) {
            return new RecordReader<Object, Object>() {
                public void initialize(InputSplit split, TaskAttemptContext task) {}
                public boolean nextKeyValue() { return false; }
                public Object getCurrentKey() { return null; }
                public Object getCurrentValue() { return null; }
                public float getProgress() { return 0; }
                public void close() {}
            };
        }
    }

    private Properties own() {
        return UDFContext.getUDFContext().getUDFProperties(getClass(), new String[] {signature});
    }

    @Override
    public void setUDFContextSignature(String signature) {
        this.signature = signature;
    }

    @Override
    public String relativeToAbsolutePath(String location, Path directory) {
        return location;
    }

    @Override
    public void setLocation(String location, Job job) {
        job.getConfiguration().set("count", location);
        job.getConfiguration().setBoolean("pig.noSplitCombination", true);
    }

    @Override
    public InputFormat<?, ?> getInputFormat() {
        return new Ranges();
    }

    @Override
    public void prepareToRead(RecordReader reader, PigSplit split) {
        range = (Range) split.getWrappedSplit();
        fields = (int[]) own().getOrDefault("fields", new int[] {0, 1, 2, 3});
    }

    @Override
    public Tuple getNext() throws IOException {
        if (range.next == range.end) {
            return null;
        }
        int n = range.next++;
        DataBag squares = BagFactory.getInstance().newDefaultBag();
        squares.add(TupleFactory.getInstance().newTuple((Object) ((long) n * n)));
        Object[] all = {n, n % 3 == 0 ? null : "n" + n, squares, Arrays.toString(fields)};
        Tuple row = TupleFactory.getInstance().newTuple();
        for (int field : fields) {
            row.append(all[field]);
        }
        return row;
    }

    @Override
    public ResourceSchema getSchema(String location, Job job) throws IOException {
        return new ResourceSchema(Utils.getSchemaFromString("n:int, name:chararray, squares:{(s:long)}, asked:chararray"));
    }

    @Override
    public List<OperatorSet> getFeatures() {
        return Collections.singletonList(OperatorSet.PROJECTION);
    }

    @Override
    public RequiredFieldResponse pushProjection(RequiredFieldList required) {
        own().put("fields", required.getFields().stream().mapToInt(RequiredField::getIndex).toArray());
        return new RequiredFieldResponse(true);
    }

    public ResourceStatistics getStatistics(String location, Job job) { return null; }
    public String[] getPartitionKeys(String location, Job job) { return null; }
    public void setPartitionFilter(Expression filter) {}
}
