package trotter;

import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;

/** Runs each job of a script as a MapReduce job, whose only output is the reports of its tasks. */
public final class HadoopLauncher extends Launcher {
    /** A shipped file with two lists: the common text, and the texts of the reducers. */
    private static final String JOB_FILE = "trotter-job";

    /** For the input format, which is asked for the splits in this process. */
    private static List<byte[]> mapTexts;

    private Job running;
    private Path reports;
    private File jobFile;
    private boolean isStopped;

    public static void main(String[] arguments) throws Exception {
        new HadoopLauncher().serve();
    }

    private synchronized Job submit(Request request) throws Exception {
        if (isStopped) {
            throw new IOException("the job was cancelled");
        }
        Job job = Job.getInstance(new Configuration(),
                request.properties.getOrDefault("job.name", "Trotter"));
        Configuration settings = job.getConfiguration();
        // A task may be silent for long, and the memory is for the process beside the JVM.
        setUnlessChosen(settings, "mapreduce.task.timeout", "0");
        for (String phase : new String[] {"map", "reduce"}) {
            setUnlessChosen(settings, "mapreduce." + phase + ".memory.mb", "2048");
            setUnlessChosen(settings, "mapreduce." + phase + ".java.opts", "-Xmx512m");
        }
        setUnlessChosen(settings, "mapreduce.client.completion.pollinterval", "250");
        request.properties.forEach(settings::set);

        jobFile = new File(Files.createTempDirectory("trotter").toFile(), JOB_FILE);
        try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(jobFile.toPath()))) {
            Task.writeList(out, Collections.singletonList(request.common));
            Task.writeList(out, request.reducers);
        }
        List<String> files = new ArrayList<>(settings.getStringCollection("tmpfiles"));
        files.add(jobFile.toURI().toString());
        request.files.forEach(file -> files.add(new File(file).toURI().toString()));
        settings.set("tmpfiles", String.join(",", files));

        mapTexts = request.maps;
        reports = new Path(FileSystem.get(settings).getHomeDirectory(),
                ".trotter-reports-" + UUID.randomUUID());
        job.setJarByClass(HadoopLauncher.class);
        job.setInputFormatClass(Splits.class);
        job.setMapperClass(MapTask.class);
        job.setPartitionerClass(ByReducer.class);
        job.setReducerClass(ReduceTask.class);
        job.setNumReduceTasks(request.reducers.size());
        job.setOutputKeyClass(LongWritable.class);
        job.setOutputValueClass(BytesWritable.class);
        job.setOutputFormatClass(SequenceFileOutputFormat.class);
        SequenceFileOutputFormat.setOutputPath(job, reports);
        SequenceFileOutputFormat.setCompressOutput(job, false);
        job.submit();
        running = job;
        return job;
    }

    private static void setUnlessChosen(Configuration settings, String key, String value) {
        String[] sources = settings.getPropertySources(key);
        if (sources == null || sources[sources.length - 1].endsWith("-default.xml")) {
            settings.set(key, value);
        }
    }

    private synchronized void forget() throws IOException {
        if (running != null) {
            reports.getFileSystem(running.getConfiguration()).delete(reports, true);
        }
        if (jobFile != null && jobFile.delete()) {
            jobFile.getParentFile().delete();
        }
        running = null;
    }

    @Override
    synchronized void stop() throws IOException {
        isStopped = true;
        if (running != null) {
            running.killJob();
        }
        forget();
    }

    @Override
    List<byte[]> run(Request request) throws Exception {
        try {
            Job job = submit(request);
            if (!job.waitForCompletion(false)) {
                throw new IOException(whyFailed(job));
            }
            return readReports(job.getConfiguration());
        } finally {
            forget();
        }
    }

    private static String whyFailed(Job job) throws IOException, InterruptedException {
        String reason = job.getJobID() + ": " + job.getStatus().getFailureInfo();
        for (TaskCompletionEvent event : job.getTaskCompletionEvents(0, 100)) {
            if (event.getStatus() != TaskCompletionEvent.Status.SUCCEEDED) {
                return reason + String.join("\n", job.getTaskDiagnostics(event.getTaskAttemptId()));
            }
        }
        return reason;
    }

    private List<byte[]> readReports(Configuration settings) throws IOException {
        List<byte[]> all = new ArrayList<>();
        BytesWritable report = new BytesWritable();
        for (FileStatus part : reports.getFileSystem(settings).globStatus(new Path(reports, "part-*"))) {
            try (SequenceFile.Reader reader =
                    new SequenceFile.Reader(settings, SequenceFile.Reader.file(part.getPath()))) {
                while (reader.next(new LongWritable(), report)) {
                    all.add(report.copyBytes());
                }
            }
        }
        return all;
    }

    /** With `own` null, the reducer of that number. Shipped files are in the working folder. */
    private static Task start(byte[] own, int reducer) throws IOException {
        try (DataInputStream in = new DataInputStream(Files.newInputStream(new File(JOB_FILE).toPath()))) {
            byte[] common = Task.readList(in).get(0);
            return new Task(new File(Task.PROGRAM), common,
                    own != null ? own : Task.readList(in).get(reducer));
        }
    }

    /** The text of one map task. */
    public static final class Split extends InputSplit implements Writable {
        private BytesWritable text = new BytesWritable();

        @Override
        public long getLength() {
            return 1;
        }

        @Override
        public String[] getLocations() {
            return new String[0];
        }

        @Override
        public void write(DataOutput out) throws IOException {
            text.write(out);
        }

        @Override
        public void readFields(DataInput in) throws IOException {
            text.readFields(in);
        }
    }

    /** Splits without records: a task reads its files itself. */
    public static final class Splits extends InputFormat<Void, Void> {
        @Override
        public List<InputSplit> getSplits(JobContext context) {
            List<InputSplit> splits = new ArrayList<>();
            for (byte[] text : mapTexts) {
                Split split = new Split();
                split.text = new BytesWritable(text);
                splits.add(split);
            }
            return splits;
        }

        @Override
        public RecordReader<Void, Void> createRecordReader(InputSplit split, TaskAttemptContext context) {
            return new RecordReader<Void, Void>() {
                @Override
                public void initialize(InputSplit given, TaskAttemptContext attempt) {}

                @Override
                public boolean nextKeyValue() {
                    return false;
                }

                @Override
                public Void getCurrentKey() {
                    return null;
                }

                @Override
                public Void getCurrentValue() {
                    return null;
                }

                @Override
                public float getProgress() {
                    return 0;
                }

                @Override
                public void close() {}
            };
        }
    }

    public static final class MapTask extends Mapper<Void, Void, LongWritable, BytesWritable> {
        @Override
        public void run(Context context) throws IOException, InterruptedException {
            try (Task task = start(((Split) context.getInputSplit()).text.copyBytes(), 0)) {
                while (!task.hasEnded()) {
                    byte[] block = task.take();
                    context.write(new LongWritable(task.key()), new BytesWritable(block));
                }
            }
        }
    }

    public static final class ByReducer extends Partitioner<LongWritable, BytesWritable> {
        @Override
        public int getPartition(LongWritable key, BytesWritable block, int count) {
            return Task.reducerOf(key.get());
        }
    }

    public static final class ReduceTask
            extends Reducer<LongWritable, BytesWritable, LongWritable, BytesWritable> {
        @Override
        public void run(Context context) throws IOException, InterruptedException {
            try (Task task = start(null, context.getTaskAttemptID().getTaskID().getId())) {
                while (context.nextKey()) {
                    for (BytesWritable block : context.getValues()) {
                        long key = context.getCurrentKey().get();
                        if (key == Task.REPORT) {
                            context.write(context.getCurrentKey(), block);
                        } else {
                            task.give(key, block.getBytes(), block.getLength());
                        }
                    }
                }
                context.write(new LongWritable(Task.REPORT), new BytesWritable(task.take()));
            }
        }
    }
}
