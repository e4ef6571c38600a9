package trotter;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.BaseStream;

/** Writes a reply. */
final class Writer {
    /** A copy of a tuple, bag or map, whose items are keys and values in turn. */
    record Nested(char tag, List<Object> items) {}

    private static final int HEAD_BYTES = 8;
    private static final Map<Class<?>, Character> TAGS = Map.of(Boolean.class, 'b', Integer.class, 'i',
            Long.class, 'l', Float.class, 'f', Double.class, 'd', String.class, 's', byte[].class, 'y',
            BigInteger.class, 'I', BigDecimal.class, 'D', OffsetDateTime.class, 't');

    private ByteBuffer bytes = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);

    /** Taken at once, since a result may be lazy, or changed by the next call. */
    static Object snapshot(Object value, int depth) throws IllegalAccessException {
        if (value == null || TAGS.containsKey(value.getClass())) {
            return value instanceof byte[] array ? array.clone() : value;
        } else if (value instanceof Optional<?> optional) {
            return snapshot(optional.orElse(null), depth);
        } else if (value instanceof Short || value instanceof Byte) {
            return ((Number) value).intValue();
        } else if (value instanceof CharSequence || value instanceof Character || value instanceof Enum) {
            return value.toString();
        }
        ZonedDateTime moment = moment(value);
        Nested nested = moment == null ? nested(value) : null;
        if (nested == null) {
            return moment == null ? value : moment.toOffsetDateTime();
        }
        if (depth > 100) {
            throw new Refusal("it returned a value that is nested more than 100 deep", "");
        }
        for (int i = 0; i < nested.items.size(); i++) {
            nested.items.set(i, snapshot(nested.items.get(i), depth + 1));
        }
        return nested;
    }

    private static ZonedDateTime moment(Object value) {
        return value instanceof ZonedDateTime zoned ? zoned
                : value instanceof Instant instant ? instant.atZone(ZoneId.systemDefault())
                : value instanceof Date date ? moment(Instant.ofEpochMilli(date.getTime()))
                : value instanceof LocalDateTime local ? local.atZone(ZoneId.systemDefault())
                : value instanceof LocalDate day ? day.atStartOfDay(ZoneId.systemDefault()) : null;
    }

    private static Nested nested(Object value) throws IllegalAccessException {
        List<Object> items = new ArrayList<>();
        if (value instanceof Map<?, ?> map) {
            map.forEach((key, item) -> {
                items.add(key);
                items.add(item);
            });
            return new Nested('M', items);
        } else if (value instanceof Iterable<?> iterable) {
            iterable.forEach(items::add);
        } else if (value instanceof BaseStream<?, ?> stream) {
            stream.iterator().forEachRemaining(items::add);
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                items.add(Array.get(value, i));
            }
        } else {
            for (Field field : Types.fields(value.getClass())) {
                items.add(field.get(value));
            }
            return items.isEmpty() ? null : new Nested('O', items);
        }
        return new Nested(value instanceof Reader.Row ? 'O' : 'B', items);
    }

    private ByteBuffer room(int size) {
        if (bytes.remaining() < size) {
            int capacity = Math.max(Math.addExact(bytes.position(), size), 2 * bytes.capacity());
            bytes = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(bytes.flip());
        }
        return bytes;
    }

    void start(int status) {
        bytes.clear().put(Utf8.encode("TROT")).putInt(0).putInt(status);
    }

    void send(OutputStream to) throws IOException {
        to.write(bytes.putInt(4, bytes.position() - HEAD_BYTES).array(), 0, bytes.position());
    }

    void number(int number) {
        room(4).putInt(number);
    }

    void text(String text) {
        bytes(Utf8.encode(text));
    }

    void bytes(byte[] some) {
        room(4 + some.length).putInt(some.length).put(some);
    }

    private static char tag(Object value) {
        return value == null ? 'n' : value instanceof String ? 's' : value instanceof Nested nested ? nested.tag
                : TAGS.getOrDefault(value.getClass(), '?');
    }

    /** Whether all have the tag of the first. */
    private static boolean isUniform(List<Object> values) {
        char first = tag(values.get(0));
        for (Object value : values) {
            if (tag(value) != first) {
                return false;
            }
        }
        return true;
    }

    void column(List<Object> values) {
        if (!values.isEmpty() && isUniform(values)) {
            part(values);
            return;
        }
        List<List<Object>> parts = new ArrayList<>();
        byte[] partOfTag = new byte[128]; // from 1
        room(9 + values.size()).put((byte) 'x').putInt(values.size());
        for (Object value : values) {
            char tag = tag(value);
            if (partOfTag[tag] == 0) {
                parts.add(new ArrayList<>());
                partOfTag[tag] = (byte) parts.size();
            }
            bytes.put((byte) (partOfTag[tag] - 1));
            parts.get(partOfTag[tag] - 1).add(value);
        }
        number(parts.size());
        parts.forEach(this::part);
    }

    /** Tuples that all have one width go field by field, so that each column has one type. */
    private boolean tuples(List<Object> values) {
        int width = ((Nested) values.get(0)).items.size();
        if (values.size() == 1 || !values.stream().allMatch(value -> ((Nested) value).items.size() == width)) {
            return false;
        }
        room(9).put((byte) 'T').putInt(values.size()).putInt(width);
        List<Object> fields = new ArrayList<>(values);
        for (int field = 0; field < width; field++) {
            for (int row = 0; row < fields.size(); row++) {
                fields.set(row, ((Nested) values.get(row)).items.get(field));
            }
            number(0);
            column(fields);
        }
        return true;
    }

    private void part(List<Object> values) {
        char tag = tag(values.get(0));
        if (tag == 'O' && tuples(values)) {
            return;
        }
        room(5 + 12 * values.size()).put((byte) tag).putInt(values.size());
        switch (tag) {
            case 'n' -> { }
            case 'b' -> values.forEach(value -> bytes.put((byte) ((Boolean) value ? 1 : 0)));
            case 'i' -> values.forEach(value -> bytes.putInt((Integer) value));
            case 'l' -> values.forEach(value -> bytes.putLong((Long) value));
            case 'f' -> values.forEach(value -> bytes.putFloat((Float) value));
            case 'd' -> values.forEach(value -> bytes.putDouble((Double) value));
            case 't' -> {
                values.forEach(value -> bytes.putLong(((OffsetDateTime) value).toInstant().toEpochMilli()));
                values.forEach(value -> bytes.putInt(((OffsetDateTime) value).getOffset().getTotalSeconds()));
            }
            case 'O', 'B', 'M' -> lists(values, tag == 'M' ? 2 : 1);
            default -> texts(values, tag);
        }
    }

    private void lists(List<Object> values, int step) {
        List<List<Object>> sides = List.of(new ArrayList<>(), new ArrayList<>());
        for (Object value : values) {
            List<Object> items = ((Nested) value).items;
            number(items.size() / step);
            for (int i = 0; i < items.size(); i++) {
                sides.get(i % step).add(items.get(i));
            }
        }
        sides.subList(0, step).forEach(this::column);
    }

    private void texts(List<Object> values, char tag) {
        number(0);
        int start = bytes.position();
        int[] sizes = new int[values.size()];
        for (int i = 0; i < sizes.length; i++) {
            Object value = values.get(i);
            byte[] text = tag == 'y' ? (byte[]) value
                    : Utf8.encode(tag == '?' ? "the " + value.getClass().getSimpleName() + " " + value : value.toString());
            sizes[i] = text.length;
            room(text.length + 1).put(text).put((byte) 0);
        }
        bytes.putInt(start - 4, bytes.position() - start);
        number(sizes.length);
        for (int size : sizes) {
            number(size);
        }
    }
}
