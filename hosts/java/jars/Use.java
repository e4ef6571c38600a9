package trotter;

import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.util.ConfigUtil;
import org.apache.pig.FuncSpec;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigMapReduce;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.impl.util.UDFContext;
import org.joda.time.DateTimeZone;

/** One place in a script that names a class, with the surroundings that Pig would give it. */
final class Use {
    private static final String JOB_TRACKER = Long.toString(System.currentTimeMillis());

    static {
        ConfigUtil.loadResources(); // which makes the old names of properties stand for the new
    }

    final Classes classes;
    final String signature;
    final Properties properties = new Properties();
    final String directory;
    final String className;
    final String[] options;
    final Reports.Warnings warnings = new Reports.Warnings();
    private final UDFContext context;
    private Configuration ofTask;

    Use(Classes classes, Reader request) throws IOException, ReflectiveOperationException {
        this.classes = classes;
        signature = request.text();
        for (String jar : texts(request)) {
            classes.add(jar);
        }
        for (int count = request.number(); count > 0; count--) {
            properties.put(request.text(), request.text());
        }
        directory = request.text();
        className = request.text();
        options = texts(request);
        Constructor<UDFContext> constructor = UDFContext.class.getDeclaredConstructor();
        constructor.setAccessible(true);
        context = constructor.newInstance();
        Properties all = new Properties();
        all.putAll(System.getProperties());
        all.putAll(properties);
        context.setClientSystemProps(all);
        String zone = properties.getProperty("pig.datetime.default.tz");
        if (zone != null) {
            DateTimeZone.setDefault(DateTimeZone.forID(zone));
        }
        enter();
    }

    private static String[] texts(Reader request) {
        String[] texts = new String[request.number()];
        Arrays.setAll(texts, i -> request.text());
        return texts;
    }

    /** Pig's interfaces find their surroundings through the thread, which serves many uses in turn. */
    void enter() {
        UDFContext.setUdfContext(context);
        PigMapReduce.sJobConfInternal.set(ofTask);
        Reports.WARNINGS.set(warnings);
    }

    <T> T create(Class<T> kind, String role) throws ClassNotFoundException {
        if (!kind.isAssignableFrom(Class.forName(className, true, classes))) {
            throw new Refusal("it is no " + kind.getSimpleName() + ", so it cannot " + role, "");
        }
        return kind.cast(create(new FuncSpec(className, options)));
    }

    static Object create(FuncSpec spec) {
        try {
            return PigContext.instantiateFuncFromSpec(spec);
        } catch (RuntimeException error) {
            if (error.getCause() instanceof NoSuchMethodException || error.getCause() instanceof InstantiationException) {
                int count = spec.getCtorArgs() == null ? 0 : spec.getCtorArgs().length;
                throw new Refusal(spec.getClassName() + " has no public constructor that takes " + count
                        + (count == 1 ? " string" : " strings"), "DEFINE gives a constructor its arguments.");
            }
            throw error;
        }
    }

    Path workingFolder() {
        return directory.startsWith("/") ? new Path("file", "", directory) : new Path(directory);
    }

    /** Reading Hadoop's defaults takes long, so it is left until something asks for a property. */
    Configuration configuration() {
        Configuration own = new Configuration(false);
        own.set("fs.defaultFS", "file:///");
        own.set("exectype", "LOCAL");
        properties.forEach((key, value) -> own.set((String) key, (String) value));
        Configuration all = new Configuration();
        all.addResource(own);
        return all;
    }

    Job job() throws IOException {
        return Job.getInstance(configuration());
    }

    /** What the class has left in its UDFContext, for the tasks. */
    String saveContext() throws IOException {
        Map<?, Properties> all = context.getUdfConfs();
        return all.isEmpty() ? "" : ObjectSerializer.serialize((Serializable) all);
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // The type of the keys is private.
    void restoreContext(String saved) throws IOException {
        if (!saved.isEmpty()) {
            context.getUdfConfs().putAll((Map) ObjectSerializer.deserialize(saved));
        }
    }

    /** Returns the properties that name the task. */
    static Map<String, String> taskProperties(TaskAttemptID attempt) {
        String number = Integer.toString(attempt.getTaskID().getId());
        return Map.of("mapreduce.job.id", attempt.getJobID().toString(),
                "mapreduce.task.id", attempt.getTaskID().toString(),
                "mapreduce.task.attempt.id", attempt.toString(),
                "mapreduce.task.ismap", Boolean.toString(attempt.getTaskType() == TaskType.MAP),
                "mapreduce.task.partition", number,
                "mapreduce.task.index", number);
    }

    static TaskAttemptID attempt(TaskType type, int number) {
        return new TaskAttemptID(JOB_TRACKER, 1, type, number, 0);
    }

    /** From here on, the class is in a task and no longer being planned. */
    void startTask(Configuration configuration) {
        ofTask = configuration;
        context.addJobConf(configuration);
        enter();
    }

    /** As in Pig's local mode, the files are linked into the working directory until Java ends. */
    void linkFiles(List<String> cached, List<String> shipped) throws IOException {
        for (String entry : cached == null ? List.<String>of() : cached) {
            String[] parts = entry.split("#", 2);
            link(parts[0], parts[parts.length - 1]);
        }
        for (String entry : shipped == null ? List.<String>of() : shipped) {
            if (!entry.endsWith(".jar")) {
                link(entry, entry);
            }
        }
    }

    private void link(String path, String name) throws IOException {
        URI source = new Path(workingFolder(), path).toUri();
        File file = new File(source.getPath());
        File link = new File(new File(name).getName());
        synchronized (Use.class) {
            if (!"file".equals(source.getScheme()) || !file.exists()) {
                throw new Refusal("it asks for '" + path + "', which is no file on this machine", "");
            } else if (!Files.exists(link.toPath(), LinkOption.NOFOLLOW_LINKS)) {
                Files.createSymbolicLink(link.toPath(), file.toPath());
                link.deleteOnExit();
            } else if (!Files.isSameFile(link.toPath(), file.toPath())) {
                throw new Refusal("it asks for '" + path + "' as '" + link + "', but another file has that name", "");
            }
        }
    }
}
