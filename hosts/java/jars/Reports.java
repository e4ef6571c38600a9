package trotter;

import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.counters.GenericCounter;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.ConsoleAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.spi.LoggingEvent;
import org.apache.pig.backend.hadoop.executionengine.TaskContext;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigHadoopLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** What classes say besides their results. Warnings go to the engine, logs to standard error, counters nowhere. */
final class Reports {
    /** Of the class that the thread is running. */
    static final ThreadLocal<Warnings> WARNINGS = ThreadLocal.withInitial(Warnings::new);

    private Reports() {}

    static final class Warnings implements PigLogger {
        private int count;
        private String first;

        @Override
        public void warn(Object source, String message, Enum<?> kind) {
            if (count++ == 0) {
                first = String.valueOf(message);
            }
        }

        /** Ends a reply. */
        void send(Writer reply) {
            if (count > 0) {
                reply.number(count);
                reply.text(first);
                count = 0;
            }
        }
    }

    /** The warnings of loaders and storers can only be had from Pig's log. */
    private static final class WarningAppender extends AppenderSkeleton {
        @Override
        protected void append(LoggingEvent event) {
            WARNINGS.get().warn(null, event.getRenderedMessage().replaceFirst("^\\S+: ", ""), null);
        }

        @Override
        public boolean requiresLayout() {
            return false;
        }

        @Override
        public void close() {}
    }

    private static final class NoCounters extends TaskContext<Object> {
        @Override
        public Object get() {
            return null;
        }

        @Override
        public Counter getCounter(Enum<?> name) {
            return new GenericCounter();
        }

        @Override
        public Counter getCounter(String group, String name) {
            return new GenericCounter();
        }

        @Override
        public boolean incrCounter(Enum<?> name, long amount) {
            return true;
        }

        @Override
        public boolean incrCounter(String group, String name, long amount) {
            return true;
        }
    }

    static void start() {
        System.setProperty("log4j.defaultInitOverride", "true");
        Logger.getRootLogger().setLevel(Level.WARN);
        Logger.getRootLogger().addAppender(new ConsoleAppender(new PatternLayout("%p %c: %m%n"), "System.err"));
        Logger.getLogger("org.apache.hadoop").setLevel(Level.FATAL);
        Logger.getLogger("org.apache.pig.scripting").setLevel(Level.ERROR);
        Logger.getLogger("org.apache.pig.data").setLevel(Level.ERROR);
        Logger warnings = Logger.getLogger(PigHadoopLogger.class);
        warnings.setAdditivity(false);
        warnings.addAppender(new WarningAppender());
        PigStatusReporter.getInstance().setContext(new NoCounters());
    }
}
