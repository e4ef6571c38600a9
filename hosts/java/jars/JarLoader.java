package trotter;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.CollectableLoadFunc;
import org.apache.pig.IndexableLoadFunc;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.LoadPushDown;
import org.apache.pig.LoadPushDown.RequiredField;
import org.apache.pig.LoadPushDown.RequiredFieldList;
import org.apache.pig.LoadPushDown.RequiredFieldResponse;
import org.apache.pig.OrderedLoadFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.backend.hadoop.executionengine.util.MapRedUtil;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.impl.util.Utils;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** A LoadFunc, which reads one split after another in this worker. */
final class JarLoader extends Task {
    private static final int MOST_BATCH_BYTES = 8 << 20;
    private static final int BLOCK_BYTES = 32 << 20; // of Hadoop's local files

    /** What every request about a LOAD starts with. The schema is that of AS until the load is planned. */
    private record Load(String location, Schema schema) {
        Load(Reader request) throws IOException {
            this(request.text(), Schemas.read(request));
        }
    }

    /** A loader that has been asked for its schema. */
    private record Planned(LoadFunc loader, String location, Schema stored) {}

    private final Load load;
    private final int[] fields; // that are wanted; none for whole rows
    private final boolean isProjected;
    private final String location;
    private final String context;
    private final Configuration configuration = new Configuration(false);
    private LoadFunc loader;
    private Caster[] casters;
    private RecordReader<?, ?> records;
    private TaskAttemptContext task;
    private InputFormat<?, ?> format;
    private PigSplit splits;
    private int openedCount; // of those
    private InputSplit split;
    private long rowCount;

    static LoadFunc create(Use use) throws ClassNotFoundException {
        LoadFunc loader = use.create(LoadFunc.class, "load");
        loader.setUDFContextSignature(use.signature);
        return loader;
    }

    private static Planned plan(Use use, Load load) throws IOException, ClassNotFoundException {
        if (load.schema != null) {
            use.properties.put(Utils.getScriptSchemaKey(use.signature), ObjectSerializer.serialize(load.schema));
        }
        LoadFunc loader = create(use);
        String location = loader.relativeToAbsolutePath(load.location, use.workingFolder());
        ResourceSchema stored = loader instanceof LoadMetadata metadata ? metadata.getSchema(location, use.job()) : null;
        return new Planned(loader, location, stored == null ? null : Schema.getPigSchema(stored));
    }

    static void describe(Use use, Reader request, Writer reply) throws IOException, ClassNotFoundException {
        Load load = new Load(request);
        Planned planned = plan(use, load);
        Schemas.write(planned.stored, reply);
        reply.number(readsNamedFiles(use, planned.loader, planned.location, load.location) ? 1 : 0);
        reply.number(Caster.isNeeded(planned.loader) ? 1 : 0);
        reply.text(use.saveContext());
    }

    /** A loader is free to take its location for a table, or for the start of some names. */
    private static boolean readsNamedFiles(Use use, LoadFunc loader, String location, String written) {
        try {
            Job given = use.job();
            Job plain = use.job();
            loader.setLocation(location, given);
            FileInputFormat.setInputPaths(plain, LoadFunc.getAbsolutePath(written, use.workingFolder()));
            return loader.getInputFormat() instanceof FileInputFormat
                    && Arrays.equals(FileInputFormat.getInputPaths(given), FileInputFormat.getInputPaths(plain));
        } catch (IOException | RuntimeException tooEarly) {
            return false;
        }
    }

    private static int[] readFields(Reader request) {
        int[] fields = new int[request.number()];
        Arrays.setAll(fields, i -> request.number());
        return fields;
    }

    /** Replies with what the constructor reads after the fields, and then with the splits. */
    static void split(Use use, Reader request, Writer reply) throws Exception {
        Load load = new Load(request);
        int[] fields = readFields(request);
        Planned planned = plan(use, load);
        boolean isProjected = project(planned.loader, planned.stored == null ? load.schema : planned.stored, fields);
        Job job = use.job();
        planned.loader.setLocation(planned.location, job);
        use.linkFiles(planned.loader.getCacheFiles(), planned.loader.getShipFiles());
        InputFormat<?, ?> format = planned.loader.getInputFormat();
        List<List<InputSplit>> splits = combined(format.getSplits(job), planned.loader, job.getConfiguration());
        reply.number(splits.size());
        for (int i = 0; i < splits.size(); i++) {
            PigSplit wrapped = new PigSplit(splits.get(i).toArray(InputSplit[]::new), 0, List.of(), i);
            wrapped.setConf(job.getConfiguration());
            reply.bytes(written(wrapped));
        }
        reply.number(isProjected ? 1 : 0);
        reply.text(planned.location);
        reply.text(use.saveContext());
        reply.bytes(written(job.getConfiguration()));
    }

    /** Small splits share a task, which loaders that skip a header in the first task count on. */
    private static List<List<InputSplit>> combined(List<InputSplit> splits, LoadFunc loader, Configuration properties)
            throws IOException, InterruptedException {
        boolean needsOrder = loader instanceof IndexableLoadFunc
                || (loader instanceof CollectableLoadFunc && loader instanceof OrderedLoadFunc);
        if (needsOrder || !properties.getBoolean("pig.splitCombination", true)
                || properties.getBoolean("pig.noSplitCombination", false)) {
            return splits.stream().map(List::of).toList();
        }
        long mostBytes = properties.getLong("pig.maxCombinedSplitSize", 0);
        return MapRedUtil.getCombinePigSplits(splits, mostBytes > 0 ? mostBytes : BLOCK_BYTES, properties);
    }

    private static byte[] written(Writable value) {
        return WritableUtils.toByteArray(value);
    }

    private static void restore(Writable value, byte[] bytes) throws IOException {
        DataInputBuffer input = new DataInputBuffer();
        input.reset(bytes, bytes.length);
        value.readFields(input);
    }

    /** Returns whether the loader's rows will hold only these fields. */
    private static boolean project(LoadFunc loader, Schema schema, int[] fields) throws IOException {
        if (schema == null || fields.length == schema.size() || !(loader instanceof LoadPushDown pushing)
                || pushing.getFeatures() == null || !pushing.getFeatures().contains(LoadPushDown.OperatorSet.PROJECTION)) {
            return false;
        }
        RequiredFieldList required = new RequiredFieldList();
        for (int index : fields) {
            FieldSchema field = schema.getField(index);
            required.add(new RequiredField(field.alias, index, null, field.type));
        }
        RequiredFieldResponse response = pushing.pushProjection(required);
        return response != null && response.getRequiredFieldResponse();
    }

    JarLoader(Use use, Reader request) throws IOException {
        super(use);
        load = new Load(request);
        fields = readFields(request);
        isProjected = request.number() != 0;
        location = request.text();
        context = request.text();
        restore(configuration, request.bytes());
    }

    private void startTask(byte[] bytes) throws Exception {
        close();
        Job job = Job.getInstance(configuration);
        splits = new PigSplit();
        splits.setConf(job.getConfiguration());
        restore(splits, bytes);
        TaskAttemptID attempt = Use.attempt(TaskType.MAP, splits.getSplitIndex());
        Use.taskProperties(attempt).forEach(job.getConfiguration()::set);
        use.restoreContext(context);
        use.startTask(job.getConfiguration());
        loader = create(use);
        loader.setLocation(location, job);
        task = new TaskAttemptContextImpl(job.getConfiguration(), attempt, PigStatusReporter.getInstance());
        format = loader.getInputFormat();
        casters = load.schema != null && Caster.isNeeded(loader) ? new Caster[fields.length] : null;
        for (int i = 0; casters != null && i < fields.length; i++) {
            casters[i] = new Caster(loader, load.schema.getField(fields[i]), use.warnings);
        }
        openedCount = 0;
        openNext();
    }

    private void openNext() throws IOException, InterruptedException {
        close();
        if (openedCount < splits.getNumPaths()) {
            splits.setCurrentIdx(openedCount++);
            split = splits.getWrappedSplit();
            rowCount = 0;
            records = format.createRecordReader(split, task);
            records.initialize(split, task);
            loader.prepareToRead(records, splits);
        }
    }

    private void close() throws IOException {
        RecordReader<?, ?> open = records;
        records = null;
        if (open != null) {
            open.close();
        }
    }

    @Override
    void answer(char kind, Reader request, Writer reply) throws Exception {
        if (kind == 'E') {
            close();
            return;
        }
        int mostRows = request.number();
        if (request.hasMore()) {
            startTask(request.bytes());
        }
        List<List<Object>> columns = new ArrayList<>();
        while (columns.size() < Math.max(fields.length, 1)) {
            columns.add(new ArrayList<>(mostRows));
        }
        Values values = new Values();
        int count = 0;
        while (records != null && count < mostRows && values.takenBytes < MOST_BATCH_BYTES) {
            Tuple tuple = loader.getNext();
            if (tuple == null) {
                openNext();
            } else {
                add(tuple, columns, values);
                count++;
                rowCount++;
            }
        }
        reply.number(count);
        reply.number(records == null ? 1 : 0);
        columns.forEach(reply::column);
        use.warnings.send(reply);
    }

    private void add(Tuple tuple, List<List<Object>> columns, Values values) throws IOException {
        if (fields.length == 0) {
            columns.get(0).add(values.snapshot(tuple));
        }
        for (int i = 0; i < fields.length; i++) {
            int index = isProjected ? i : fields[i];
            Object value = index < tuple.size() ? tuple.get(index) : null;
            columns.get(i).add(values.snapshot(casters == null ? value : casters[i].cast(value)));
        }
    }

    @Override
    String place() {
        return split == null ? null : "It was at row " + (rowCount + 1) + " of the split " + split + ".";
    }
}
