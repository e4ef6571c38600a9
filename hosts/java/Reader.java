package trotter;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a request. Each column becomes an array of values of the type that is wanted. */
final class Reader {
    /** A tuple that was given where any value would do. */
    static final class Row extends ArrayList<Object> {
        private static final long serialVersionUID = 1;

        Row(Object[] fields) {
            super(Arrays.asList(fields));
        }
    }

    interface Part {
        Object[] read() throws ReflectiveOperationException;
    }

    private final ByteBuffer bytes;

    Reader(byte[] request) {
        bytes = ByteBuffer.wrap(request).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Returns where the bytes that it skips begin. */
    int skip(int size) {
        return bytes.position(bytes.position() + size).position() - size;
    }

    int number() {
        return bytes.getInt();
    }

    char tag() {
        return (char) bytes.get();
    }

    boolean hasMore() {
        return bytes.hasRemaining();
    }

    byte[] bytes() {
        int size = number();
        int start = skip(size);
        return Arrays.copyOfRange(bytes.array(), start, start + size);
    }

    String text() {
        int size = number();
        return Utf8.decode(bytes.array(), skip(size), size);
    }

    Object[] field(Type wanted) throws ReflectiveOperationException {
        text();
        return column(wanted, false);
    }

    /** A bag's item that is wanted as no tuple is its only field. */
    Object[] column(Type wanted, boolean isItem) throws ReflectiveOperationException {
        Class<?> raw = Types.raw(wanted);
        if (raw == Optional.class) {
            return Arrays.stream(column(Types.argument(wanted, 0), isItem)).map(Optional::ofNullable).toArray();
        }
        char tag = tag();
        Object[] values = new Object[number()];
        switch (tag) {
            case 'n' -> {
                if (values.length > 0 && raw.isPrimitive()) {
                    throw new Refusal("a null inside an argument does not fit " + raw,
                            "Declare it as " + Types.boxed(raw).getSimpleName() + ".");
                }
            }
            case 'x' -> mixed(values, () -> column(wanted, isItem));
            case 'T' -> tuples(values, wanted, isItem);
            case 'O', 'B', 'M' -> lists(tag, values, wanted);
            default -> {
                simple(tag, values);
                Class<?> boxed = Types.boxed(raw);
                if (values.length > 0 && !boxed.isInstance(values[0])) {
                    Arrays.setAll(values, i -> convert(values[i], boxed));
                }
            }
        }
        return values;
    }

    void simple(char tag, Object[] values) {
        int count = values.length;
        switch (tag) {
            case 'b' -> Arrays.setAll(values, i -> bytes.get() != 0);
            case 'i' -> Arrays.setAll(values, i -> bytes.getInt());
            case 'l' -> Arrays.setAll(values, i -> bytes.getLong());
            case 'f' -> Arrays.setAll(values, i -> bytes.getFloat());
            case 'd' -> Arrays.setAll(values, i -> bytes.getDouble());
            case 't' -> {
                int millis = skip(8 * count);
                Arrays.setAll(values, i -> Instant.ofEpochMilli(bytes.getLong(millis + 8 * i))
                        .atOffset(ZoneOffset.ofTotalSeconds(number())));
            }
            default -> {
                int start = skip(number());
                number();
                for (int i = 0; i < count; i++) {
                    int size = number();
                    String text = tag == 'y' ? null : Utf8.decode(bytes.array(), start, size);
                    values[i] = tag == 'y' ? Arrays.copyOfRange(bytes.array(), start, start + size)
                            : tag == 'I' ? new BigInteger(text) : tag == 'D' ? new BigDecimal(text) : text;
                    start += size + 1;
                }
            }
        }
    }

    private static Object convert(Object value, Class<?> wanted) {
        Object converted = null;
        if (value instanceof OffsetDateTime moment) {
            converted = switch (wanted.getSimpleName()) {
                case "Instant" -> moment.toInstant();
                case "Date" -> Date.from(moment.toInstant());
                case "LocalDateTime" -> moment.atZoneSameInstant(ZoneId.systemDefault()).toLocalDateTime();
                case "LocalDate" -> moment.toLocalDate();
                default -> moment.toZonedDateTime();
            };
        } else if (wanted == Short.class) {
            converted = Short.valueOf(value.toString());
        } else if (wanted == Byte.class) {
            converted = Byte.valueOf(value.toString());
        } else if (value instanceof String text && wanted.isEnum()) {
            converted = Stream.of(wanted.getEnumConstants())
                    .filter(each -> ((Enum<?>) each).name().equals(text)).findAny().orElse(null);
        } else if (value instanceof String text && text.length() == 1) {
            converted = text.charAt(0);
        }
        if (!wanted.isInstance(converted)) {
            throw new Refusal("the argument '" + value + "' does not fit " + wanted.getSimpleName(), "");
        }
        return converted;
    }

    void mixed(Object[] values, Part part) throws ReflectiveOperationException {
        int which = skip(values.length);
        Object[][] parts = new Object[number()][];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = part.read();
        }
        int[] next = new int[parts.length];
        Arrays.setAll(values, i -> parts[bytes.get(which + i)][next[bytes.get(which + i)]++]);
    }

    private void tuples(Object[] values, Type wanted, boolean isItem) throws ReflectiveOperationException {
        Object[][] columns = new Object[number()][];
        Class<?> raw = Types.raw(wanted);
        List<Field> fields = Types.fields(raw);
        if (fields.isEmpty() && isItem) {
            System.arraycopy(field(wanted), 0, values, 0, values.length);
            return;
        }
        for (int i = 0; i < columns.length; i++) {
            columns[i] = field(fields.isEmpty() ? Object.class : fields.get(i).getGenericType());
        }
        Constructor<?> constructor = fields.isEmpty() ? null : constructor(raw, fields);
        for (int row = 0; row < values.length; row++) {
            Object[] given = across(columns, row);
            if (constructor == null || constructor.getParameterCount() > 0) {
                values[row] = constructor == null ? new Row(given) : constructor.newInstance(given);
                continue;
            }
            values[row] = constructor.newInstance();
            for (int i = 0; i < given.length; i++) {
                fields.get(i).set(values[row], given[i]);
            }
        }
    }

    static Object[] across(Object[][] columns, int row) {
        Object[] values = new Object[columns.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = columns[i][row];
        }
        return values;
    }

    /** The one without parameters, or else the one that takes the fields in order. */
    private static Constructor<?> constructor(Class<?> type, List<Field> fields) throws NoSuchMethodException {
        boolean takesFields = type.isRecord()
                || Stream.of(type.getDeclaredConstructors()).allMatch(each -> each.getParameterCount() > 0);
        Constructor<?> constructor = type.getDeclaredConstructor(
                fields.stream().filter(field -> takesFields).map(Field::getType).toArray(Class<?>[]::new));
        constructor.setAccessible(true);
        return constructor;
    }

    private void lists(char tag, Object[] values, Type wanted) throws ReflectiveOperationException {
        int sizes = skip(4 * values.length);
        Type item = tag == 'M' ? Types.argument(wanted, 1) : Types.item(wanted);
        Object[] keys = tag == 'M' ? column(String.class, false) : null;
        Object[] items = column(item == null ? Object.class : item, tag == 'B' && item != null);
        Class<?> raw = Types.raw(wanted);
        for (int row = 0, start = 0; row < values.length; row++) {
            int end = start + bytes.getInt(sizes + 4 * row);
            Object[] some = Arrays.copyOfRange(items, start, end);
            values[row] = tag == 'O' ? new Row(some) : tag == 'B' ? bag(some, raw)
                    : map(Arrays.copyOfRange(keys, start, end), some, raw);
            start = end;
        }
    }

    static Object bag(Object[] items, Class<?> wanted) throws ReflectiveOperationException {
        if (wanted.isArray()) {
            Object array = Array.newInstance(wanted.getComponentType(), items.length);
            for (int i = 0; i < items.length; i++) {
                Array.set(array, i, items[i]);
            }
            return array;
        }
        List<Object> list = new ArrayList<>(Arrays.asList(items));
        return wanted.isInstance(list) ? list : wanted == Set.class ? new LinkedHashSet<>(list)
                : wanted == Stream.class ? list.stream() : wanted.getConstructor(Collection.class).newInstance(list);
    }

    private static Object map(Object[] keys, Object[] values, Class<?> wanted) throws ReflectiveOperationException {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < keys.length; i++) {
            map.put(keys[i], values[i]);
        }
        return wanted.isInstance(map) ? map : wanted.getConstructor(Map.class).newInstance(map);
    }
}
