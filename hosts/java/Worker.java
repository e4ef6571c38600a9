package trotter;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Runs a script's inline Java. */
final class Worker extends Channel {
    private final Map<Integer, Unit> units = new HashMap<>();

    @Override
    void answer(char kind, int unit, String name, Reader request) throws IOException, ReflectiveOperationException {
        if (kind == 'L') {
            request.text();
            request.text();
            request.text();
            units.put(unit, new Unit(Path.of(request.text()), reply));
        } else if (kind == 'C') {
            request.number();
            reply.column(units.get(unit).functions.get(name).call(null, request));
        } else {
            units.get(unit).aggregates.get(name).answer(kind, request, reply);
        }
    }

    @Override
    Refusal explain(Throwable error) {
        if (error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError) {
            return explain(error.getCause());
        }
        return error instanceof Refusal own ? own : new Refusal(describe(error), "",
                Stream.of(error.getStackTrace()).filter(frame -> "Script.java".equals(frame.getFileName()))
                        .mapToInt(StackTraceElement::getLineNumber).findFirst().orElse(0));
    }

    @Override
    int takeRow() {
        int row = Function.row;
        Function.row = NO_ROW;
        return row;
    }

    public static void main(String[] arguments) throws IOException {
        InputStream requests = System.in;
        new Worker().serve(requests, takeStandardStreams());
        System.exit(0); // whatever threads the user's code has left
    }
}
