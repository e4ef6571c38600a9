package trotter;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** One of the user's methods, called for each row of its columns. */
final class Function {
    /** The row that is being computed. */
    static int row = Channel.NO_ROW;

    private final Method target;
    private final Type[] types; // of a last parameter T..., the T
    private final int required;

    Function(Method target) {
        this.target = target;
        target.setAccessible(true);
        types = target.getGenericParameterTypes();
        required = types.length - (target.isVarArgs() ? 1 : 0);
        if (target.isVarArgs()) {
            types[required] = Types.item(types[required]);
        }
    }

    void describe(Writer reply, String name, int flags, int line, Function gives) {
        reply.text(name);
        reply.number(flags | (target.isVarArgs() ? 2 : 0));
        reply.number(line);
        reply.text(Types.schema(gives.target.getGenericReturnType(), List.of()));
        reply.number(required);
        reply.number(types.length);
        for (Type type : types) {
            reply.text(Types.schema(type, List.of()));
            reply.number(takesNulls(Types.raw(type)) ? 1 : 0);
        }
    }

    private static boolean takesNulls(Class<?> type) {
        return List.of(Optional.class, Boolean.class, Integer.class, Long.class, Float.class, Double.class).contains(type);
    }

    /** On a column of arguments. {@code objects} is null for a static method. */
    List<Object> call(Object[] objects, Reader request) throws ReflectiveOperationException {
        request.skip(1);
        int count = request.number();
        Object[][] given = new Object[request.number()][];
        if (given.length < required || (given.length > required && !target.isVarArgs())) {
            throw new Refusal("it cannot take " + given.length + " arguments", "");
        }
        for (int i = 0; i < given.length; i++) {
            given[i] = request.field(types[Math.min(i, types.length - 1)]);
        }
        Object[][] columns = Arrays.copyOf(given, types.length);
        if (target.isVarArgs()) {
            Object[][] rest = Arrays.copyOfRange(given, required, given.length);
            columns[required] = new Object[count];
            for (int i = 0; i < count; i++) {
                columns[required][i] = Reader.bag(Reader.across(rest, i), Types.raw(types[required]).arrayType());
            }
        }
        return call(objects == null ? new Object[count] : objects, columns);
    }

    List<Object> call(Object[] objects, Object[]... columns) throws ReflectiveOperationException {
        List<Object> results = new ArrayList<>(objects.length);
        for (row = 0; row < objects.length; row++) {
            results.add(Writer.snapshot(target.invoke(objects[row], Reader.across(columns, row)), 0));
        }
        row = Channel.NO_ROW;
        return results;
    }
}
