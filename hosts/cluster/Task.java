package trotter;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One process of `trotter -task`. Its blocks are opaque here; README.md has the protocol. */
final class Task implements Closeable {
    static final String PROGRAM = "trotter-task";
    /** The key of a report. It sorts before every block, and goes to the first reducer. */
    static final long REPORT = -1;

    private static final int REDUCER_SHIFT = 46;
    private static final int MOST_ERROR_BYTES = 16 << 10;

    private final File errors = File.createTempFile("trotter-errors", null);
    private final Process process;
    private final DataOutputStream input;
    private final DataInputStream output;
    private long key;

    /** The shipped libraries lie beside the program. */
    Task(File program, byte[] common, byte[] own) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(program.getAbsolutePath(), "-task");
        builder.environment().merge("LD_LIBRARY_PATH", program.getAbsoluteFile().getParent(),
                (rest, first) -> first + ":" + rest);
        try {
            process = builder.redirectError(errors).start();
        } catch (IOException failure) {
            errors.delete();
            throw failure;
        }
        input = new DataOutputStream(new BufferedOutputStream(process.getOutputStream()));
        output = new DataInputStream(new BufferedInputStream(process.getInputStream()));
        try {
            writeList(input, Arrays.asList(common, own));
        } catch (IOException failure) {
            throw died(failure);
        }
    }

    static int reducerOf(long key) {
        return key == REPORT ? 0 : (int) (key >> REDUCER_SHIFT);
    }

    /** A reducer gets all its blocks, in the order of their keys, before it is asked for any. */
    void give(long blockKey, byte[] block, int size) throws IOException {
        try {
            input.writeLong(Long.reverseBytes(blockKey));
            input.writeInt(Integer.reverseBytes(size));
            input.write(block, 0, size);
        } catch (IOException failure) {
            throw died(failure);
        }
    }

    /** The next block. The last is the report, with the end of standard error after it. */
    byte[] take() throws IOException {
        byte[] block;
        try {
            input.close();
            key = Long.reverseBytes(output.readLong());
            block = readBytes(output);
        } catch (IOException failure) {
            throw died(failure);
        }
        if (key != REPORT) {
            return block;
        }
        byte[] said = readErrors();
        byte[] report = Arrays.copyOf(block, block.length + said.length);
        System.arraycopy(said, 0, report, block.length, said.length);
        return report;
    }

    /** Of the block that was taken last. */
    long key() {
        return key;
    }

    boolean hasEnded() {
        return key == REPORT;
    }

    @Override
    public void close() {
        process.destroy();
        errors.delete();
    }

    private byte[] readErrors() throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(errors, "r")) {
            byte[] end = new byte[(int) Math.min(file.length(), MOST_ERROR_BYTES)];
            file.seek(file.length() - end.length);
            file.readFully(end);
            return end;
        }
    }

    private IOException died(IOException cause) throws IOException {
        String said = new String(readErrors(), StandardCharsets.UTF_8).trim();
        close();
        return new IOException("a task ended without a report. " + said, cause);
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        byte[] bytes = new byte[Integer.reverseBytes(in.readInt())];
        in.readFully(bytes);
        return bytes;
    }

    static List<byte[]> readList(DataInputStream in) throws IOException {
        List<byte[]> list = new ArrayList<>();
        for (int left = Integer.reverseBytes(in.readInt()); left > 0; left--) {
            list.add(readBytes(in));
        }
        return list;
    }

    static void writeList(DataOutputStream out, List<byte[]> list) throws IOException {
        out.writeInt(Integer.reverseBytes(list.size()));
        for (byte[] bytes : list) {
            out.writeInt(Integer.reverseBytes(bytes.length));
            out.write(bytes);
        }
    }
}
