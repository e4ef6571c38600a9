package trotter;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.OverwritableStoreFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.StoreResources;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** A StoreFunc. It writes the parts of its output in order, each as a task of one job. */
final class JarStorer extends Task {
    /** A storer that has been shown its location and schema. */
    private record Planned(StoreFuncInterface storer, String location, ResourceSchema schema) {}

    /** A storer in a task, with the committer of its output. */
    private record Attempt(StoreFuncInterface storer, OutputFormat<?, ?> format, OutputCommitter committer,
            TaskAttemptContext context) {}

    private final Planned planned;
    private final TaskType type;
    private final Job job;
    private final Attempt whole;
    private Attempt part;
    private RecordWriter<?, ?> records;
    private int partCount; // that have been started
    private boolean isCommitted;

    private static StoreFuncInterface create(Use use) throws ClassNotFoundException {
        StoreFuncInterface storer = use.create(StoreFuncInterface.class, "store");
        storer.setStoreFuncUDFContextSignature(use.signature);
        return storer;
    }

    private static Planned plan(Use use, Reader request) throws IOException, ClassNotFoundException {
        StoreFuncInterface storer = create(use);
        String written = request.text();
        String location = storer.relToAbsPathForStoreLocation(written, use.workingFolder());
        Schema fields = Schemas.read(request);
        ResourceSchema schema = fields == null ? null : new ResourceSchema(fields);
        if (schema != null) {
            storer.checkSchema(schema);
        }
        return new Planned(storer, location == null ? written : location, schema);
    }

    static void check(Use use, Reader request, Writer reply) throws IOException, ClassNotFoundException {
        Planned planned = plan(use, request);
        reply.text(planned.location);
        reply.number(planned.storer instanceof OverwritableStoreFunc storer && storer.shouldOverwrite() ? 1 : 0);
    }

    JarStorer(Use use, Reader request) throws Exception {
        super(use);
        planned = plan(use, request);
        type = request.number() == 0 ? TaskType.MAP : TaskType.REDUCE;
        job = use.job();
        FileSystem.getLocal(job.getConfiguration()).setWriteChecksum(false);
        job.setJobID(Use.attempt(type, 0).getJobID());
        planned.storer.setStoreLocation(planned.location, job);
        planned.storer.getOutputFormat().checkOutputSpecs(job);
        if (planned.storer instanceof StoreResources resources) {
            use.linkFiles(resources.getCacheFiles(), resources.getShipFiles());
        }
        whole = attempt(0);
        whole.committer.setupJob(whole.context);
    }

    private Attempt attempt(int number) throws Exception {
        TaskAttemptID id = Use.attempt(type, number);
        Job own = Job.getInstance(new Configuration(job.getConfiguration()));
        Use.taskProperties(id).forEach(own.getConfiguration()::set);
        use.startTask(own.getConfiguration());
        StoreFuncInterface storer = create(use);
        storer.setStoreLocation(planned.location, own);
        TaskAttemptContext context = new TaskAttemptContextImpl(own.getConfiguration(), id, PigStatusReporter.getInstance());
        OutputFormat<?, ?> format = storer.getOutputFormat();
        return new Attempt(storer, format, format.getOutputCommitter(context), context);
    }

    private void startParts(int count) throws Exception {
        while (partCount < count) {
            commitPart();
            part = attempt(partCount++);
            part.committer.setupTask(part.context);
            records = part.format.getRecordWriter(part.context);
            part.storer.prepareToWrite(records);
        }
    }

    private void commitPart() throws IOException, InterruptedException {
        if (records != null) {
            records.close(part.context);
        }
        if (part != null && part.committer.needsTaskCommit(part.context)) {
            part.committer.commitTask(part.context);
        }
        part = null;
        records = null;
    }

    @Override
    void answer(char kind, Reader request, Writer reply) throws Exception {
        if (kind == 'W') {
            startParts(request.number() + 1);
            while (request.hasMore()) {
                for (Object tuple : Values.read(request)) {
                    part.storer.putNext((Tuple) tuple);
                }
            }
        } else if (kind == 'Z') {
            startParts(request.number());
            commitPart();
            commit();
            use.warnings.send(reply);
        } else if (!isCommitted) {
            abort();
        }
    }

    private void commit() throws IOException {
        if (planned.schema != null && whole.storer instanceof StoreMetadata metadata) {
            metadata.storeSchema(planned.schema, planned.location, job);
        }
        whole.committer.commitJob(whole.context);
        whole.storer.cleanupOnSuccess(planned.location, job);
        isCommitted = true;
    }

    /** The record writer stays open, as in a task that fails: closing it may send on what it holds. */
    private void abort() throws IOException {
        if (part != null) {
            part.committer.abortTask(part.context);
        }
        whole.committer.abortJob(whole.context, JobStatus.State.FAILED);
        whole.storer.cleanupOnFailure(planned.location, job);
    }
}
