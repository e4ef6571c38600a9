package trotter;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.pig.Accumulator;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.ExecType;
import org.apache.pig.FuncSpec;
import org.apache.pig.TerminatingAccumulator;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.scripting.ScriptEngine;

/** An EvalFunc. */
final class JarFunction extends Task implements PigProgressable {
    /** The ways to call it, as in src/external/jars/function.c. */
    private static final int ACCUMULATES = 1, COMBINES = 2, CASTS = 4;

    private final Schema input;
    private final int way;
    private final List<EvalFunc<?>> started = new ArrayList<>();
    private final EvalFunc<?> function;
    private final Combiner combiner;
    /** All functions of a script engine share one interpreter, and so take turns. */
    private final Object lock;

    /** Replies with the functions that the file defines. The use's class is the script engine. */
    static void registerScript(Use use, Reader request, Writer reply) throws IOException {
        Map<String, FuncSpec> functions = new TreeMap<>();
        PigContext context = new PigContext(ExecType.LOCAL, use.properties) {
            private static final long serialVersionUID = 1;

            @Override
            public void registerFunction(String name, FuncSpec function) {
                functions.put(name, function);
            }
        };
        ScriptEngine.getInstance(use.className).registerFunctions(request.text(), null, context);
        functions.forEach((name, function) -> {
            reply.text(name);
            writeClass(function.getClassName(), function.getCtorArgs(), reply);
        });
    }

    private static void writeClass(String name, String[] options, Writer reply) {
        reply.text(name);
        reply.number(options == null ? 0 : options.length);
        for (int i = 0; options != null && i < options.length; i++) {
            reply.text(options[i]);
        }
    }

    static void listOverloads(Use use, Writer reply) throws IOException, ClassNotFoundException {
        EvalFunc<?> function = use.create(EvalFunc.class, "be called");
        List<FuncSpec> overloads = function.getArgToFuncMapping();
        for (FuncSpec overload : overloads == null ? List.<FuncSpec>of() : overloads) {
            Schema parameters = overload.getInputArgsSchema();
            boolean repeats = function.getSchemaType() == EvalFunc.SchemaType.VARARG;
            reply.text(parameters == null ? "any..." : types(parameters, true) + (repeats ? "..." : ""));
            writeClass(overload.getClassName(), use.options.length > 0 ? use.options : overload.getCtorArgs(), reply);
        }
    }

    /** As in the engine's signatures. */
    private static String types(Schema schema, boolean isOutermost) {
        StringJoiner types = new StringJoiner(", ");
        for (FieldSchema field : schema.getFields()) {
            Schema inner = isOutermost && field.type == DataType.BAG ? field.schema : null;
            if (inner != null && inner.size() == 1 && inner.getFields().get(0).type == DataType.TUPLE) {
                inner = inner.getFields().get(0).schema;
            }
            types.add(inner != null && inner.size() > 0 ? "{" + types(inner, false) + "}"
                    : DataType.isUsableType(field.type) ? DataType.findTypeName(field.type) : "any");
        }
        return types.toString();
    }

    static void plan(Use use, Reader request, Writer reply) throws IOException, ClassNotFoundException {
        Schema input = Schemas.read(request);
        EvalFunc<?> function = use.create(EvalFunc.class, "be called");
        function.setUDFContextSignature(use.signature);
        function.setInputSchema(input);
        Schema output = function.outputSchema(input);
        use.linkFiles(function.getCacheFiles(), function.getShipFiles());
        Schemas.write(output, reply);
        Schemas.write(new Schema(new FieldSchema(null, DataType.findType(function.getReturnType()))), reply);
        reply.number((function instanceof Accumulator ? ACCUMULATES : 0) | (combines(function, use) ? COMBINES : 0));
        reply.text(use.saveContext());
    }

    /** Pig fails on a stage that cannot be made, but only in the plans where it chooses to combine. */
    private static boolean combines(EvalFunc<?> function, Use use) {
        try {
            return function instanceof Algebraic algebraic && !stages(algebraic, use).isEmpty();
        } catch (RuntimeException unusable) {
            return false;
        }
    }

    private static List<EvalFunc<?>> stages(Algebraic function, Use use) {
        List<EvalFunc<?>> stages = new ArrayList<>();
        for (String name : List.of(function.getInitial(), function.getIntermed(), function.getFinal())) {
            FuncSpec stage = new FuncSpec(name);
            if (use.options.length > 0) {
                stage.setCtorArgs(use.options);
            }
            stages.add((EvalFunc<?>) Use.create(stage));
        }
        return stages;
    }

    JarFunction(Use use, Reader request) throws IOException, ClassNotFoundException {
        super(use);
        input = Schemas.read(request);
        way = request.number();
        use.restoreContext(request.text());
        use.properties.putAll(Use.taskProperties(Use.attempt(TaskType.MAP, use.classes.worker)));
        use.startTask(use.configuration());
        lock = use.className.startsWith("org.apache.pig.scripting.") ? ScriptEngine.class : this;
        synchronized (lock) {
            function = way == CASTS ? new Caster(JarLoader.create(use), input.getField(0), use.warnings)
                    : use.create(EvalFunc.class, "be called");
        }
        start(function);
        List<EvalFunc<?>> stages = way == COMBINES ? stages((Algebraic) function, use) : List.of();
        stages.forEach(this::start);
        combiner = way == COMBINES ? new Combiner(this, function, stages) : null;
    }

    private void start(EvalFunc<?> instance) {
        instance.setUDFContextSignature(use.signature);
        instance.setInputSchema(input);
        instance.setPigLogger(use.warnings);
        instance.setReporter(this);
        started.add(instance);
    }

    @Override
    void answer(char kind, Reader request, Writer reply) throws IOException, ReflectiveOperationException {
        synchronized (lock) {
            switch (kind) {
                case 'E' -> started.forEach(EvalFunc::finish);
                case 'A' -> accumulate((Tuple) Values.read(request)[0]);
                case 'C' -> call(request, reply);
                default -> combiner.answer(kind, request, reply);
            }
        }
        use.warnings.send(reply);
    }

    private void call(Reader request, Writer reply) throws IOException, ReflectiveOperationException {
        request.number();
        Object[] rows = Values.read(request);
        Values results = new Values();
        for (row = 0; row < rows.length; row++) {
            if (way == ACCUMULATES) {
                accumulate((Tuple) rows[row]);
                rows[row] = results.snapshot(((Accumulator<?>) function).getValue());
                ((Accumulator<?>) function).cleanup();
            } else {
                rows[row] = results.snapshot(function.exec((Tuple) rows[row]));
            }
        }
        takeRow();
        reply.column(Arrays.asList(rows));
    }

    private void accumulate(Tuple piece) throws IOException {
        if (!(function instanceof TerminatingAccumulator<?> terminating && terminating.isFinished())) {
            ((Accumulator<?>) function).accumulate(piece);
        }
    }

    @Override
    public void progress() {}

    @Override
    public void progress(String message) {}
}
