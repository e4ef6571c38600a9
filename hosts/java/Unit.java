package trotter;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The class Script, as the engine compiled it into a folder. */
final class Unit {
    final Map<String, Function> functions = new HashMap<>();
    final Map<String, Aggregate> aggregates = new HashMap<>();
    private final List<String> lines;

    Unit(Path folder, Writer reply) throws IOException, ReflectiveOperationException {
        lines = Files.readAllLines(folder.resolve("Script.java"));
        Class<?> script = Class.forName("Script", true, new URLClassLoader(new URL[] {folder.toUri().toURL()}));
        for (Method method : script.getMethods()) {
            if (Modifier.isStatic(method.getModifiers())) {
                addFunction(method, reply);
            }
        }
        for (Class<?> type : script.getDeclaredClasses()) {
            Function result = Modifier.isAbstract(type.getModifiers()) ? null : method(type, "result");
            Function merge = result == null ? null : method(type, "merge");
            Function add = merge == null ? null : method(type, "add");
            if (add != null) {
                String name = type.getSimpleName();
                aggregates.put(name, new Aggregate(type, add, merge, result));
                add.describe(reply, name, 1, lineOf("class ", name), result);
            }
        }
    }

    private void addFunction(Method method, Writer reply) {
        String name = method.getName();
        Function function = new Function(method);
        int line = lineOf("static ", name);
        if (functions.put(name, function) != null) {
            throw new Refusal("two public methods are called " + name, "Rename one, or make it private.", line);
        }
        function.describe(reply, name, 0, line, function);
    }

    /** Null if the class neither has nor inherits one. */
    private Function method(Class<?> type, String name) {
        if (type == null) {
            return null;
        }
        Method found = null;
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals(name) && !method.isBridge() && !Modifier.isPrivate(method.getModifiers())) {
                if (found != null) {
                    throw new Refusal(type.getSimpleName() + " has two methods called " + name,
                            "Rename one, or make it private.", lineOf("class ", type.getSimpleName()));
                }
                found = method;
            }
        }
        return found == null ? method(type.getSuperclass(), name) : new Function(found);
    }

    /** Reflection knows no lines, so this looks for the declaration. */
    private int lineOf(String keyword, String name) {
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).contains(keyword) && List.of(lines.get(i).split("[\\s({]")).contains(name)) {
                return i + 1;
            }
        }
        return 0;
    }
}
