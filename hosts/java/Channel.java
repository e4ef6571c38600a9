package trotter;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Answers the requests of one of the engine's threads, one at a time, until they end. */
abstract class Channel {
    static final int NO_ROW = -1;

    final Writer reply = new Writer();

    abstract void answer(char kind, int unit, String name, Reader request) throws Exception;

    abstract Refusal explain(Throwable error);

    /** The row that was being computed, which is then forgotten. */
    abstract int takeRow();

    /** Keeps the standard streams from the user's code, and returns the output. */
    static OutputStream takeStandardStreams() {
        System.setIn(InputStream.nullInputStream());
        System.setOut(System.err);
        return new FileOutputStream(FileDescriptor.out);
    }

    static String describe(Throwable error) {
        return error.getClass().getSimpleName() + (error.getMessage() == null ? "" : ": " + error.getMessage());
    }

    final void serve(InputStream requests, OutputStream replies) throws IOException {
        while (requests.readNBytes(4).length == 4) {
            byte[] bytes = new byte[new Reader(requests.readNBytes(4)).number()];
            requests.readNBytes(bytes, 0, bytes.length);
            Reader request = new Reader(bytes);
            try {
                reply.start(0);
                answer((char) request.number(), request.number(), request.text(), request);
            } catch (Throwable error) {
                Refusal refusal = explain(error);
                reply.start(1);
                reply.number(refusal.line);
                reply.number(takeRow());
                reply.text(refusal.getMessage());
                reply.text(refusal.hint);
            }
            reply.send(replies);
        }
    }
}
