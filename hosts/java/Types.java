package trotter;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Which of Pig's types stands for each of Java's. */
final class Types {
    private static final Map<Class<?>, List<Field>> TUPLES = new HashMap<>();
    private static final Map<Type, Type> STREAMS =
            Map.of(IntStream.class, int.class, LongStream.class, long.class, DoubleStream.class, double.class);

    private Types() {}

    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType generic) {
            return raw(generic.getRawType());
        }
        if (type instanceof GenericArrayType array) {
            return raw(array.getGenericComponentType()).arrayType();
        }
        return type instanceof Class<?> plain ? plain : Object.class;
    }

    static Class<?> boxed(Type type) {
        return MethodType.methodType(raw(type)).wrap().returnType();
    }

    static Type argument(Type type, int index) {
        Type argument = type instanceof ParameterizedType generic && index < generic.getActualTypeArguments().length
                ? generic.getActualTypeArguments()[index] : Object.class;
        return argument instanceof WildcardType wildcard ? wildcard.getUpperBounds()[0] : argument;
    }

    /** The type of a bag's items; null for other types. */
    static Type item(Type type) {
        Class<?> raw = raw(type);
        if (raw.isArray()) {
            return type instanceof GenericArrayType array ? array.getGenericComponentType() : raw.getComponentType();
        }
        return Iterable.class.isAssignableFrom(raw) || raw == Stream.class ? argument(type, 0) : STREAMS.get(type);
    }

    /** The public fields of one of the user's classes, or a record's components; none for other types. */
    static List<Field> fields(Class<?> type) {
        List<Field> fields = TUPLES.get(type);
        if (fields == null) {
            fields = new ArrayList<>();
            if (type.getName().startsWith("Script$") && !type.isEnum() && !type.isInterface()) {
                fields.addAll(fields(type.getSuperclass()));
                for (Field field : type.getDeclaredFields()) {
                    int flags = field.getModifiers();
                    if (!Modifier.isStatic(flags) && (Modifier.isPublic(flags) || type.isRecord())) {
                        field.setAccessible(true);
                        fields.add(field);
                    }
                }
            }
            TUPLES.put(type, fields);
        }
        return fields;
    }

    private static String simple(Class<?> type) {
        return switch (type.getName().replaceFirst("^java\\.\\w+\\.", "")) {
            case "Boolean" -> "boolean";
            case "Integer", "Short", "Byte" -> "int";
            case "Long" -> "long";
            case "Float" -> "float";
            case "Double" -> "double";
            case "BigInteger" -> "biginteger";
            case "BigDecimal" -> "bigdecimal";
            case "String", "CharSequence", "Character" -> "chararray";
            case "[B" -> "bytearray";
            case "OffsetDateTime", "ZonedDateTime", "Instant", "LocalDateTime", "LocalDate", "Date" -> "datetime";
            default -> type.isEnum() ? "chararray" : "";
        };
    }

    /** As Pig writes it; empty for any. {@code outer} holds the tuples that it is inside. */
    static String schema(Type type, List<Type> outer) {
        Class<?> raw = boxed(type);
        String simple = simple(raw);
        if (!simple.isEmpty() || outer.contains(raw)) {
            return simple;
        }
        if (raw == Optional.class) {
            return schema(argument(type, 0), outer);
        }
        if (Map.class.isAssignableFrom(raw)) {
            return "map[" + inner(argument(type, 1), outer) + "]";
        }
        if (item(type) != null) {
            String item = inner(item(type), outer);
            return item.startsWith("(") ? "{" + item + "}" : "{(" + item + ")}";
        }
        List<Type> deeper = new ArrayList<>(outer);
        deeper.add(raw);
        StringJoiner tuple = new StringJoiner(",", "(", ")").setEmptyValue("");
        for (Field field : fields(raw)) {
            tuple.add(field.getName() + ":" + inner(field.getGenericType(), deeper));
        }
        return tuple.toString();
    }

    private static String inner(Type type, List<Type> outer) {
        String schema = schema(type, outer);
        return schema.isEmpty() ? "bytearray" : schema;
    }
}
