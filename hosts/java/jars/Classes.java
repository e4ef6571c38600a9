package trotter;

import java.io.File;
import java.lang.reflect.Field;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import org.apache.pig.impl.PigContext;

/**
 * One worker's own copy of the classes in the user's jars. Pig gives each task a JVM or a turn of
 * its own, so these classes often keep things in static fields that two threads cannot share.
 */
final class Classes extends URLClassLoader {
    final int worker;

    /** Pig asks a cache of each thread before it asks its one class loader. */
    private final class Cache extends HashMap<String, Class<?>> {
        private static final long serialVersionUID = 1;

        @Override
        public Class<?> get(Object name) {
            try {
                return Class.forName((String) name, true, Classes.this);
            } catch (ClassNotFoundException absent) {
                return super.get(name);
            }
        }
    }

    /** On the worker's thread. */
    Classes(int worker) throws ReflectiveOperationException {
        super(new URL[0]);
        this.worker = worker;
        Thread.currentThread().setContextClassLoader(this);
        if (worker == 0) {
            PigContext.setClassLoader(this);
        }
        Field caches = PigContext.class.getDeclaredField("classCache");
        caches.setAccessible(true);
        ThreadLocal.class.getMethod("set", Object.class).invoke(caches.get(null), new Cache());
    }

    /** Does nothing if it was added before. */
    void add(String jar) throws MalformedURLException {
        addURL(new File(jar).toURI().toURL());
    }
}
