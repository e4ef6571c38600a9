package trotter;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DefaultDataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** Between columns and the classes in which Pig holds values. */
final class Values {
    private static final TupleFactory TUPLES = TupleFactory.getInstance();
    private static final int MOST_DEPTH = 100;

    /** About how many bytes the snapshots so far take. */
    long takenBytes;

    static Tuple tuple(Object... fields) {
        return TUPLES.newTupleNoCopy(new ArrayList<>(Arrays.asList(fields)));
    }

    static DataBag bag(List<Tuple> tuples) {
        return new DefaultDataBag(new ArrayList<>(tuples));
    }

    static Object[] read(Reader request) throws ReflectiveOperationException {
        char tag = request.tag();
        Object[] values = new Object[request.number()];
        switch (tag) {
            case 'n' -> { }
            case 'x' -> request.mixed(values, () -> read(request));
            case 'T' -> readTuples(request, values);
            case 'O', 'B', 'M' -> readLists(tag, request, values);
            default -> request.simple(tag, values);
        }
        if (tag == 'y') {
            Arrays.setAll(values, i -> new DataByteArray((byte[]) values[i]));
        } else if (tag == 't') {
            Arrays.setAll(values, i -> dateTime((OffsetDateTime) values[i]));
        }
        return values;
    }

    private static DateTime dateTime(OffsetDateTime moment) {
        return new DateTime(moment.toInstant().toEpochMilli(),
                DateTimeZone.forOffsetMillis(1000 * moment.getOffset().getTotalSeconds()));
    }

    private static void readTuples(Reader request, Object[] values) throws ReflectiveOperationException {
        Object[][] columns = new Object[request.number()][];
        for (int i = 0; i < columns.length; i++) {
            request.text();
            columns[i] = read(request);
        }
        for (int row = 0; row < values.length; row++) {
            List<Object> fields = new ArrayList<>(columns.length);
            for (Object[] column : columns) {
                fields.add(column[row]);
            }
            values[row] = TUPLES.newTupleNoCopy(fields);
        }
    }

    private static void readLists(char tag, Reader request, Object[] values) throws ReflectiveOperationException {
        int[] sizes = new int[values.length];
        Arrays.setAll(sizes, i -> request.number());
        Object[] keys = tag == 'M' ? read(request) : null;
        Object[] items = read(request);
        for (int row = 0, start = 0; row < values.length; start += sizes[row++]) {
            int end = start + sizes[row];
            if (tag == 'M') {
                Map<Object, Object> map = new HashMap<>();
                for (int i = start; i < end; i++) {
                    map.put(keys[i], items[i]);
                }
                values[row] = map;
            } else {
                values[row] = tag == 'O' ? tuple(Arrays.copyOfRange(items, start, end))
                        : bag(Arrays.asList(Arrays.copyOfRange(items, start, end, Tuple[].class)));
            }
        }
    }

    /** Shares nothing that can be changed. */
    static Object copy(Object value) {
        if (value == null || value instanceof Number || value instanceof String) {
            return value;
        } else if (value instanceof Tuple tuple) {
            List<Object> fields = new ArrayList<>(tuple.getAll());
            fields.replaceAll(Values::copy);
            return TUPLES.newTupleNoCopy(fields);
        } else if (value instanceof DataBag bag) {
            List<Tuple> tuples = new ArrayList<>();
            bag.forEach(tuple -> tuples.add((Tuple) copy(tuple)));
            return new DefaultDataBag(tuples);
        } else if (value instanceof Map<?, ?> map) {
            Map<Object, Object> entries = new HashMap<>(map);
            entries.replaceAll((key, item) -> copy(item));
            return entries;
        }
        return value instanceof DataByteArray bytes && bytes.get() != null ? new DataByteArray(bytes.get().clone()) : value;
    }

    /** A copy for the Writer, since the class may change its result in the next call. */
    Object snapshot(Object value) {
        return snapshot(value, 0);
    }

    private Object snapshot(Object value, int depth) {
        takenBytes += 16;
        if (value instanceof String text) {
            takenBytes += text.length();
            return value;
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            return value instanceof Byte small ? (Object) small.intValue() : value;
        } else if (value instanceof DataByteArray bytes) {
            takenBytes += bytes.get() == null ? 0 : bytes.size();
            return bytes.get() == null ? null : bytes.get().clone();
        } else if (value instanceof DateTime moment) {
            return Instant.ofEpochMilli(moment.getMillis())
                    .atOffset(ZoneOffset.ofTotalSeconds(moment.getZone().getOffset(moment) / 1000));
        } else if (depth > MOST_DEPTH) {
            throw new Refusal("it returned a value that is nested more than " + MOST_DEPTH + " deep", "");
        }
        List<Object> items = new ArrayList<>();
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, item) -> {
                items.add(snapshot(key, depth + 1));
                items.add(snapshot(item, depth + 1));
            });
            return new Writer.Nested('M', items);
        } else if (value instanceof Tuple || value instanceof DataBag) {
            for (Object item : value instanceof Tuple tuple ? tuple.getAll() : (DataBag) value) {
                items.add(snapshot(item, depth + 1));
            }
            return new Writer.Nested(value instanceof Tuple ? 'O' : 'B', items);
        }
        return value;
    }
}
