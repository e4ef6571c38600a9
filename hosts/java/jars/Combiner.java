package trotter;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.InterSedesFactory;
import org.apache.pig.data.Tuple;

/** The three stages of an Algebraic function, and the partial results of its groups by number. */
final class Combiner {
    /** How many partial results are combined at a time. */
    private static final int FAN_IN = 32;

    /** Its partial results form a tree, so that no row is combined more than a few times. */
    private static final class Group {
        final List<Tuple> partials = new ArrayList<>(2);
        long addedCount;
    }

    private final Task task;
    private final EvalFunc<?> whole;
    private final EvalFunc<?> initial;
    private final EvalFunc<?> intermediate;
    private final EvalFunc<?> last;
    private final Map<Object, Group> groups = new HashMap<>();

    Combiner(Task task, EvalFunc<?> whole, List<EvalFunc<?>> stages) {
        this.task = task;
        this.whole = whole;
        initial = stages.get(0);
        intermediate = stages.get(1);
        last = stages.get(2);
    }

    void answer(char kind, Reader request, Writer reply) throws IOException, ReflectiveOperationException {
        Object[] numbers = Values.read(request);
        Object[] given = kind == 'U' ? Values.read(request) : kind == 'M' ? request.column(byte[].class, false) : null;
        Values results = new Values();
        for (int i = 0; i < numbers.length; i++) {
            task.row = i;
            switch (kind) {
                case 'U' -> add(numbers[i], partial(initial, List.of((Tuple) ((Tuple) given[i]).get(0))));
                case 'M' -> add(numbers[i], restore((byte[]) given[i]));
                case 'S' -> numbers[i] = save(groups.remove(numbers[i]).partials);
                default -> numbers[i] = results.snapshot(finish(groups.remove(numbers[i])));
            }
        }
        task.takeRow();
        if (given == null) {
            reply.column(Arrays.asList(numbers));
        }
    }

    private static Object call(EvalFunc<?> stage, List<Tuple> bag) throws IOException {
        return stage.exec(Values.tuple(Values.bag(bag)));
    }

    /** A copy, since Pig writes each partial result at once, and so a stage may use its tuple again. */
    private static Tuple partial(EvalFunc<?> stage, List<Tuple> bag) throws IOException {
        return (Tuple) Values.copy(call(stage, bag));
    }

    private void add(Object number, Tuple partial) throws IOException {
        Group group = groups.computeIfAbsent(number, absent -> new Group());
        group.partials.add(partial);
        for (long count = ++group.addedCount; count % FAN_IN == 0; count /= FAN_IN) {
            List<Tuple> latest = group.partials.subList(group.partials.size() - FAN_IN, group.partials.size());
            Tuple combined = partial(intermediate, latest);
            latest.clear();
            group.partials.add(combined);
        }
    }

    private Object finish(Group group) throws IOException {
        return group == null ? call(whole, List.of()) : call(last, group.partials);
    }

    private byte[] save(List<Tuple> partials) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        InterSedesFactory.getInterSedesInstance().writeDatum(new DataOutputStream(bytes),
                partials.size() == 1 ? partials.get(0) : call(intermediate, partials));
        return bytes.toByteArray();
    }

    private static Tuple restore(byte[] bytes) throws IOException {
        return (Tuple) InterSedesFactory.getInterSedesInstance()
                .readDatum(new DataInputStream(new ByteArrayInputStream(bytes)));
    }
}
