package trotter;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Answers the engine's requests, one at a time, until its input ends. */
final class Worker {
    private final Map<Integer, Unit> units = new HashMap<>();
    private final Writer reply = new Writer();

    private void answer(Reader request) throws IOException, ReflectiveOperationException {
        char kind = (char) request.number();
        int number = request.number();
        String name = request.text();
        reply.start(0);
        if (kind == 'L') {
            request.text();
            request.text();
            request.text();
            units.put(number, new Unit(Path.of(request.text()), reply));
        } else if (kind == 'C') {
            request.number();
            reply.column(units.get(number).functions.get(name).call(null, request));
        } else {
            units.get(number).aggregates.get(name).answer(kind, request, reply);
        }
    }

    private void explain(Throwable error) {
        if (error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError) {
            explain(error.getCause());
            return;
        }
        Refusal refusal = error instanceof Refusal own ? own : new Refusal(
                error.getClass().getSimpleName() + (error.getMessage() == null ? "" : ": " + error.getMessage()), "",
                Stream.of(error.getStackTrace()).filter(frame -> "Script.java".equals(frame.getFileName()))
                        .mapToInt(StackTraceElement::getLineNumber).findFirst().orElse(0));
        reply.start(1);
        reply.number(refusal.line);
        reply.number(Function.row);
        reply.text(refusal.getMessage());
        reply.text(refusal.hint);
        Function.row = Function.NO_ROW;
    }

    public static void main(String[] arguments) throws IOException {
        InputStream requests = System.in;
        OutputStream replies = new FileOutputStream(FileDescriptor.out);
        System.setIn(InputStream.nullInputStream());
        System.setOut(System.err);
        Worker worker = new Worker();
        while (requests.readNBytes(4).length == 4) {
            byte[] request = new byte[new Reader(requests.readNBytes(4)).number()];
            requests.readNBytes(request, 0, request.length);
            try {
                worker.answer(new Reader(request));
            } catch (Throwable error) {
                worker.explain(error);
            }
            worker.reply.send(replies);
        }
        System.exit(0); // whatever threads the user's code has left
    }
}
