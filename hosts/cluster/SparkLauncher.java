package trotter;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** Runs the jobs of a script in one Spark application. */
public final class SparkLauncher extends Launcher {
    private final Set<String> added = new HashSet<>();
    private JavaSparkContext spark;
    private boolean isStopped;

    public static void main(String[] arguments) throws Exception {
        new SparkLauncher().serve();
    }

    private static final class ByReducer extends Partitioner {
        private static final long serialVersionUID = 1;
        private final int count;

        ByReducer(int count) {
            this.count = count;
        }

        @Override
        public int numPartitions() {
            return count;
        }

        @Override
        public int getPartition(Object key) {
            return Task.reducerOf((Long) key);
        }
    }

    private synchronized JavaSparkContext connect(Request request) throws IOException {
        if (isStopped) {
            throw new IOException("the job was cancelled");
        }
        if (spark == null) {
            SparkConf settings = new SparkConf();
            settings.set("spark.app.name", request.properties.getOrDefault("job.name", "Trotter"));
            // Blocks are compressed already.
            settings.setIfMissing("spark.shuffle.compress", "false");
            settings.setIfMissing("spark.shuffle.spill.compress", "false");
            request.properties.forEach((key, value) -> {
                if (key.startsWith("spark.") && !key.equals("spark.master")) {
                    settings.set(key, value);
                }
            });
            spark = new JavaSparkContext(settings);
        }
        return spark;
    }

    @Override
    synchronized void stop() {
        isStopped = true;
        if (spark != null) {
            spark.stop();
        }
    }

    @Override
    List<byte[]> run(Request request) throws IOException {
        JavaSparkContext context = connect(request);
        for (String file : request.files) {
            if (added.add(new File(file).getName())) {
                context.addFile(new File(file).toURI().toString());
            }
        }
        byte[] common = request.common;
        List<byte[]> reducers = request.reducers;
        JavaPairRDD<Long, byte[]> blocks = context.parallelize(request.maps, request.maps.size())
                .flatMapToPair(own -> map(start(common, own)));
        if (reducers.isEmpty()) {
            return blocks.values().collect();
        }
        return blocks.repartitionAndSortWithinPartitions(new ByReducer(reducers.size()))
                .mapPartitionsWithIndex(
                        (index, given) -> reduce(start(common, reducers.get(index)), given), true)
                .collect();
    }

    private static Task start(byte[] common, byte[] own) throws IOException {
        Task task = new Task(new File(SparkFiles.get(Task.PROGRAM)), common, own);
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> task.close());
        return task;
    }

    private static Iterator<Tuple2<Long, byte[]>> map(Task task) {
        return new Iterator<Tuple2<Long, byte[]>>() {
            @Override
            public boolean hasNext() {
                return !task.hasEnded();
            }

            @Override
            public Tuple2<Long, byte[]> next() {
                try {
                    byte[] block = task.take();
                    return new Tuple2<>(task.key(), block);
                } catch (IOException failure) {
                    throw new UncheckedIOException(failure);
                }
            }
        };
    }

    private static Iterator<byte[]> reduce(Task task, Iterator<Tuple2<Long, byte[]>> blocks)
            throws IOException {
        List<byte[]> reports = new ArrayList<>();
        while (blocks.hasNext()) {
            Tuple2<Long, byte[]> block = blocks.next();
            if (block._1() == Task.REPORT) {
                reports.add(block._2());
            } else {
                task.give(block._1(), block._2(), block._2().length);
            }
        }
        reports.add(task.take());
        return reports.iterator();
    }
}
