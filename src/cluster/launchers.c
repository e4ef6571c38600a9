/* Builds the launchers of hosts/cluster against the user's own Spark or Hadoop. */
#include "cluster/submit.h"

#include "external/compiled.h"
#include "io/cache.h"
#include "io/process.h"

#include <glib.h>

typedef struct {
    const char *mode, *program, *home_variable, *main_class;
} Engine;

static const Engine spark = {"spark", "spark-submit", "SPARK_HOME", "SparkLauncher"};
static const Engine hadoop = {"mapreduce", "hadoop", "HADOOP_HOME", "HadoopLauncher"};

static const char *find_program(Arena *arena, const Engine *engine, Error *error)
{
    const char *home = g_getenv(engine->home_variable);
    const char *path = program_path(
        arena, home ? arena_printf(arena, "%s/bin/%s", home, engine->program) : engine->program);
    if (!path) {
        error_set(error, "-x %s needs '%s', which is not %s", engine->mode, engine->program,
                  home ? arena_printf(arena, "in %s/bin", home) : "on the PATH");
        error_hint(error, "Set %s. Without -x, the script runs on all processors of this machine.",
                   engine->home_variable);
    }
    return path;
}

/* The pyspark package keeps Spark elsewhere than its commands, with one that says where. */
static const char *find_class_path(Arena *arena, const Engine *engine, const char *program,
                                   Error *error)
{
    Str commands = str_between(program, path_base_name(program));
    const char *jars = arena_printf(arena, "%.*s../jars", STR_ARGS(commands));
    const char *finder = arena_printf(arena, "%.*sfind_spark_home.py", STR_ARGS(commands));
    const char *words[] = {program, "classpath", "--glob", NULL};
    if (engine == &spark && (path_is_folder(jars) || !path_exists(finder)))
        return path_join(arena, jars, "*");
    Buffer output = {0};
    bool ok =
        process_run(&(ProcessOptions){engine == &spark ? (const char *[]){finder, NULL} : words},
                    STR_EMPTY, &output, NULL, error);
    Str found = str_trim(buffer_finish(&output, arena));
    return ok ? arena_printf(arena, "%.*s%s", STR_ARGS(found), engine == &spark ? "/jars/*" : "")
              : NULL;
}

typedef struct {
    Arena *arena;
    const Engine *engine;
    const char *sources, *class_path;
} Build;

static bool run_tool(const char *folder, const char *const *words, Error *error)
{
    Buffer output = {0};
    bool ok =
        process_run(&(ProcessOptions){words, .directory = folder}, STR_EMPTY, &output, NULL, error);
    buffer_free(&output);
    return ok || error_prefix(error, "cannot compile the launcher of jobs: ");
}

/* For Java 8, which many clusters still run. */
static bool build_jar(void *state, const char *folder, Error *error)
{
    const Build *build = state;
    Arena *arena = build->arena;
    const char *own = arena_printf(arena, "%s/%s.java", build->sources, build->engine->main_class);
    return run_tool(folder,
                    (const char *[]){"javac", "-J-XX:TieredStopAtLevel=1", "--release", "8",
                                     "-proc:none", "-nowarn", "-d", ".", "-cp", build->class_path,
                                     own, path_join(arena, build->sources, "Launcher.java"),
                                     path_join(arena, build->sources, "Task.java"), NULL},
                    error) &&
           run_tool(folder, (const char *[]){"jar", "cf", "trotter-launcher.jar", "trotter", NULL},
                    error);
}

static void add_spark_options(Arena *arena, Words *words, ClusterKind kind,
                              const Settings *settings)
{
    const char *master = settings_get(settings, "spark.master");
    master = kind == CLUSTER_SPARK_LOCAL ? "local[*]" : master ? master : g_getenv("SPARK_MASTER");
    if (master) /* Pig has an older name for YARN. */
        words_add(
            arena, words,
            (const char *[]){"--master", strcmp(master, "yarn-client") ? master : "yarn", NULL});
    /* The others are set once it runs, and so stay out of the list of processes. */
    for (size_t i = 0; i < settings->properties.count; i++) {
        Property property = settings->properties.items[i];
        if (str_starts_with(str_of(property.key), "spark.driver."))
            words_add(arena, words,
                      (const char *[]){"--conf",
                                       arena_printf(arena, "%s=%s", property.key, property.value),
                                       NULL});
    }
    words_add(arena, words, (const char *[]){"--deploy-mode", "client", "--class", NULL});
}

const char *const *launcher_command(Arena *arena, ClusterKind kind, const Settings *settings,
                                    Error *error)
{
    const Engine *engine = kind == CLUSTER_MAPREDUCE ? &hadoop : &spark;
    const char *own = g_getenv("TROTTER_LAUNCHER");
    const char *program = own ? own : find_program(arena, engine, error);
    Words words = {0};
    LIST_ADD(arena, words, program);
    if (!own) {
        Build build = {arena, engine};
        const char *folder =
            program && (build.class_path = find_class_path(arena, engine, program, error)) &&
                    (build.sources = host_folder(arena, "cluster", error))
                ? cache_entry(arena,
                              str_of(arena_printf(arena, "%s\n%s\n%s", engine->main_class,
                                                  build.sources, build.class_path)),
                              build_jar, &build, error)
                : NULL;
        if (!folder)
            return NULL;
        const char *jar = path_join(arena, folder, "trotter-launcher.jar"),
                   *main_class = arena_printf(arena, "trotter.%s", engine->main_class);
        if (engine == &spark)
            add_spark_options(arena, &words, kind, settings);
        words_add(arena, &words,
                  engine == &spark ? (const char *[]){main_class, jar, NULL}
                                   : (const char *[]){"jar", jar, main_class, NULL});
    }
    LIST_ADD(arena, words, NULL);
    return words.items;
}
