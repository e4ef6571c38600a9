package trotter;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A class with add, merge and result, and its objects by number. */
final class Aggregate {
    /** Stands for what is not serializable but is the same in every object, as a comparator's lambda is. */
    private record Shared(int index) implements Serializable {}

    final Function add;
    final Function result;
    private final Function merge;
    private final Constructor<?> constructor;
    private final Map<Object, Object> states = new HashMap<>();
    private List<Object> shared;

    Aggregate(Class<?> type, Function add, Function merge, Function result) throws NoSuchMethodException {
        this.add = add;
        this.merge = merge;
        this.result = result;
        constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
    }

    void answer(char kind, Reader request, Writer reply) throws ReflectiveOperationException, IOException {
        Object[] objects = request.column(long.class, false);
        for (int i = 0; i < objects.length; i++) {
            Object number = objects[i];
            objects[i] = kind == 'S' || kind == 'F' ? states.remove(number) : states.get(number);
            if (objects[i] == null) {
                objects[i] = constructor.newInstance();
                states.put(number, objects[i]);
            }
        }
        if (shared == null && (kind == 'S' || kind == 'M')) {
            shared = new ArrayList<>();
            save(constructor.newInstance(), true);
        }
        switch (kind) {
            case 'U' -> add.call(objects, request);
            case 'F' -> reply.column(result.call(objects));
            case 'S' -> {
                for (int i = 0; i < objects.length; i++) {
                    objects[i] = save(objects[i], false);
                }
                reply.column(Arrays.asList(objects));
            }
            default -> {
                Object[] others = request.column(byte[].class, false);
                for (int i = 0; i < others.length; i++) {
                    others[i] = restore((byte[]) others[i]);
                }
                merge.call(objects, others);
            }
        }
    }

    private byte[] save(Object state, boolean findsShared) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream to = new ObjectOutputStream(bytes) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object value) {
                if (value instanceof Serializable) {
                    return value;
                }
                if (findsShared) {
                    shared.add(value);
                } else if (!shared.contains(value)) {
                    throw new Refusal("its " + value.getClass().getSimpleName() + " cannot be passed between workers",
                            "Keep it in a static field, or make it where it is used.");
                }
                return new Shared(shared.indexOf(value));
            }
        }) {
            to.writeObject(state);
        }
        return bytes.toByteArray();
    }

    private Object restore(byte[] bytes) throws IOException, ClassNotFoundException {
        try (ObjectInputStream from = new ObjectInputStream(new ByteArrayInputStream(bytes)) {
            {
                enableResolveObject(true);
            }

            @Override
            protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
                return Class.forName(type.getName(), false, constructor.getDeclaringClass().getClassLoader());
            }

            @Override
            protected Object resolveObject(Object value) {
                return value instanceof Shared known ? shared.get(known.index) : value;
            }
        }) {
            return from.readObject();
        }
    }
}
