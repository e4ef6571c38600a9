package trotter;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The driver's side of both launchers: takes jobs from standard input, until that ends. */
abstract class Launcher {
    /** Time for the tasks of a cancelled job to end, before their folders are removed again. */
    private static final int GRACE_MILLIS = 3000;

    static final class Request {
        byte[] common;
        final List<String> files = new ArrayList<>();
        final Map<String, String> properties = new LinkedHashMap<>();
        List<byte[]> maps;
        List<byte[]> reducers;
    }

    private volatile boolean isBusy;

    /** Returns the report of one attempt at each task. */
    abstract List<byte[]> run(Request request) throws Exception;

    /** From another thread, once: cancels the job, if there is one, and leaves the cluster. */
    abstract void stop() throws Exception;

    final void serve() throws IOException, InterruptedException {
        DataInputStream requests = new DataInputStream(new BufferedInputStream(System.in));
        DataOutputStream replies =
                new DataOutputStream(new BufferedOutputStream(new FileOutputStream("/dev/fd/3")));
        List<byte[]> tidying = null;
        try {
            while (true) {
                List<byte[]> head = Task.readList(requests);
                if (text(head.get(0)).equals("tidy")) {
                    tidying = head;
                    continue;
                }
                Request request = read(head.get(1), requests);
                isBusy = true;
                new Thread(() -> answer(request, replies)).start();
            }
        } catch (IOException end) {
            boolean wasBusy = isBusy;
            try {
                stop();
            } catch (Exception failure) {
                failure.printStackTrace();
            }
            tidy(tidying);
            if (wasBusy) {
                Thread.sleep(GRACE_MILLIS);
                tidy(tidying);
            }
        }
        System.exit(0);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static Request read(byte[] common, DataInputStream in) throws IOException {
        Request request = new Request();
        request.common = common;
        Task.readList(in).forEach(path -> request.files.add(text(path)));
        List<byte[]> properties = Task.readList(in);
        for (int i = 0; i < properties.size(); i += 2) {
            request.properties.put(text(properties.get(i)), text(properties.get(i + 1)));
        }
        request.maps = Task.readList(in);
        request.reducers = Task.readList(in);
        return request;
    }

    private void answer(Request request, DataOutputStream replies) {
        List<byte[]> reply = new ArrayList<>();
        reply.add(new byte[0]);
        try {
            reply.addAll(run(request));
        } catch (Throwable failure) {
            failure.printStackTrace();
            String withoutStack = failure.toString().replaceAll("\n\\s+at .*", "");
            reply.set(0, withoutStack.getBytes(StandardCharsets.UTF_8));
        }
        try {
            isBusy = false;
            Task.writeList(replies, reply);
            replies.flush();
        } catch (IOException gone) {
            gone.printStackTrace(); // The end of the requests is about to say the same.
        }
    }

    private static void tidy(List<byte[]> request) throws IOException {
        if (request == null) {
            return;
        }
        try (Task task = new Task(new File(text(request.get(1))), new byte[0], request.get(2))) {
            task.take();
        }
    }
}
