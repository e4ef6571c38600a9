package trotter;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs the classes of Pig's interfaces for one of the engine's threads. All share one JVM. */
final class JarWorker extends Channel {
    private static final long STACK_BYTES = 16 << 20;

    private final Classes classes;
    private final Map<String, Task> tasks = new HashMap<>();
    private Task task;

    private JarWorker(int number) throws ReflectiveOperationException {
        classes = new Classes(number);
    }

    @Override
    void answer(char kind, int unit, String name, Reader request) throws Exception {
        task = null;
        switch (kind) {
            case 'L' -> { }
            case 'R' -> JarFunction.registerScript(new Use(classes, request), request, reply);
            case 'O' -> JarFunction.listOverloads(new Use(classes, request), reply);
            case 'P' -> JarFunction.plan(new Use(classes, request), request, reply);
            case 'D' -> JarLoader.describe(new Use(classes, request), request, reply);
            case 'X' -> JarLoader.split(new Use(classes, request), request, reply);
            case 'K' -> JarStorer.check(new Use(classes, request), request, reply);
            case 'I' -> tasks.put(name, new JarFunction(new Use(classes, request), request));
            case 'J' -> tasks.put(name, new JarLoader(new Use(classes, request), request));
            case 'B' -> tasks.put(name, new JarStorer(new Use(classes, request), request));
            default -> resume(kind, name, request);
        }
    }

    private void resume(char kind, String name, Reader request) throws Exception {
        task = kind == 'E' ? tasks.remove(name) : tasks.get(name);
        if (task != null) {
            task.use.enter();
            task.answer(kind, request, reply);
        } else if (kind != 'E') {
            throw new Refusal("its state was lost when Java ended", "");
        }
    }

    @Override
    int takeRow() {
        return task == null ? NO_ROW : task.takeRow();
    }

    @Override
    Refusal explain(Throwable error) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable cause = error; cause != null && !chain.contains(cause); cause = cause.getCause()) {
            if (cause instanceof Refusal own) {
                return own;
            }
            chain.add(cause);
        }
        Throwable root = chain.get(chain.size() - 1);
        if (root instanceof ClassNotFoundException) {
            return new Refusal("it needs the class " + root.getMessage() + ", which is in none of the jars",
                    "REGISTER the jar that has it.");
        }
        List<String> hint = new ArrayList<>();
        if (root instanceof OutOfMemoryError) {
            hint.add("Give Java more with PIG_OPTS=-Xmx8g, or the like.");
        }
        if (task != null && task.place() != null) {
            hint.add(task.place());
        }
        Stream.of(root.getStackTrace()).takeWhile(frame -> !frame.getClassName().startsWith("trotter."))
                .filter(frame -> frame.getModuleName() == null && !frame.getClassName().startsWith("org.python.core."))
                .limit(3).forEach(frame -> hint.add("at " + frame));
        chain.stream().filter(outer -> outer != root && outer.getMessage() != null)
                .filter(outer -> !outer.getMessage().endsWith(root.toString())).findFirst()
                .ifPresent(outer -> hint.add("It was passed on as " + describe(outer).lines().findFirst().get()));
        return new Refusal(describe(root).replaceFirst("^PyException: ", ""), String.join("\n", hint));
    }

    private static void start(int number, InputStream requests, OutputStream replies) {
        Thread thread = new Thread(null, () -> {
            try (requests; replies) {
                new JarWorker(number).serve(requests, replies);
            } catch (IOException | ReflectiveOperationException error) {
                throw new IllegalStateException(error);
            }
        }, "worker " + number, STACK_BYTES);
        thread.setUncaughtExceptionHandler((failed, error) -> {
            System.err.println(error);
            System.exit(1);
        });
        thread.start();
    }

    /** Each line of the input asks for a worker: its number, and the paths of its two pipes. */
    public static void main(String[] arguments) throws IOException {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
        OutputStream receipts = takeStandardStreams();
        Reports.start();
        for (String line = orders.readLine(); line != null; line = orders.readLine()) {
            String[] words = line.split(" ");
            start(Integer.parseInt(words[0]), new BufferedInputStream(new FileInputStream(words[1])),
                    new FileOutputStream(words[2]));
            receipts.write(0);
            Values.tuple(); // Pig's factories are slow to set up, and this thread has the time.
        }
        System.exit(0); // whatever threads the user's code has left
    }
}
