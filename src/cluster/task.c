#include "cluster/task.h"

#include "io/remote/properties.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* ---- From a fragment to a plan ---- */

typedef struct {
    Arena *arena;
    const RunPlan *whole;
    const TaskSpec *spec;
    TaskPort *port;
    RunPlan plan;
    const OperatorClass **classes;
    Node **nodes; /* by part */
} Assembly;

static InputFiles files_of(const Assembly *assembly, const Part *part)
{
    return part->takes_split ? assembly->spec->split : part->files;
}

static Node *make_end(Assembly *assembly, const Part *part, const Node *original,
                      PartOutcome *outcome)
{
    bool is_shuffled = part->kind == PART_SEND || part->kind == PART_RECEIVE;
    bool is_source = part->kind == PART_READ || part->kind == PART_RECEIVE;
    const Node *rows = is_shuffled ? original->inputs.items[part->input].node : original;
    End end = {{is_source ? NODE_KEPT : NODE_KEEP, .span = original->span, .type = rows->type,
                .limit = part->piece_limit, .setup.passes_lines = rows->setup.passes_lines,
                .files = files_of(assembly, part), .parallel = 1, .demand = rows->demand},
               original,
               part,
               assembly->spec,
               assembly->port,
               outcome,
               assembly->arena};
    if (part->kind == PART_SEND) { /* so that the scalars in these are waited for */
        end.node.order = original->order;
        end.node.aggregations = original->aggregations;
    }
    return CLONE(assembly->arena, &end);
}

/* The driver has shared out the copies of a command, so a task starts one. */
static void adapt_stream(Arena *arena, Node *stream)
{
    StreamCommand *command = CLONE(arena, stream->command);
    command->directory = folder_or_here(arena, command->directory);
    stream->command = command;
    stream->shuffled = true;
    stream->parallel = command->parallel = 1;
}

/* The name ends as the target's does, which may choose a codec. */
static void adapt_store(Arena *arena, const Part *part, Node *store, PartOutcome *outcome)
{
    store->setup.target = arena_printf(arena, "%s/%s-%s", part->folder, unique_name(arena),
                                       path_base_name(store->setup.target));
    store->parallel = part->is_shared ? 1 : store->parallel;
    LIST_ADD(arena, outcome->written, (InputFile){store->setup.target});
}

static Node *make_copy(Assembly *assembly, const Part *part, const Node *original,
                       PartOutcome *outcome)
{
    Node *node = CLONE(assembly->arena, original);
    memset(&node->inputs, 0, sizeof node->inputs);
    memset(&node->consumers, 0, sizeof node->consumers);
    if (node->kind == NODE_LOAD) {
        node->files = files_of(assembly, part);
        node->limit = part->piece_limit;
    } else if (node->kind == NODE_STREAM && part->is_shared) {
        adapt_stream(assembly->arena, node);
    } else if (node->kind == NODE_STORE && part->folder) {
        adapt_store(assembly->arena, part, node, outcome);
    }
    return node;
}

static void add_part(Assembly *assembly, const Part *part, size_t index, PartOutcome *outcome)
{
    static const OperatorClass *const classes[] = {[PART_READ] = &read_operator,
                                                   [PART_WRITE] = &write_operator,
                                                   [PART_SEND] = &send_operator,
                                                   [PART_RECEIVE] = &receive_operator};
    Graph *graph = &assembly->plan.graph;
    const Node *original = assembly->whole->nodes.items[part->node];
    Node *node = part->kind == PART_NODE ? make_copy(assembly, part, original, outcome)
                 : part->kind == PART_MERGE
                     ? CLONE(graph->arena, (&(Node){NODE_UNION, 0, original->span, original->type,
                                                    .parallel = 1, .demand = original->demand}))
                     : make_end(assembly, part, original, outcome);
    assembly->nodes[index] = node;
    if (node->kind != NODE_SCALAR) { /* Expressions know a scalar by its id. */
        node->id = graph->nodes.count;
        LIST_ADD(graph->arena, graph->nodes, node);
    }
    graph->nodes.items[node->id] = node;
    assembly->classes[node->id] = classes[part->kind];
    for (size_t i = 0; i < part->inputs.count; i++) {
        NodeInput input = part->kind == PART_NODE   ? original->inputs.items[i]
                          : part->kind == PART_SEND ? original->inputs.items[part->input]
                                                    : (NodeInput){0};
        input.node = assembly->nodes[part->inputs.items[i]];
        node_add_input(graph, node, input);
    }
    if (node->kind == NODE_STORE || node->kind == NODE_KEEP)
        LIST_ADD(graph->arena, assembly->plan.outputs, node);
}

TaskReport task_run(Arena *arena, const RunPlan *plan, const Fragment *fragment,
                    const TaskSpec *spec, TaskPort *port)
{
    size_t id_count = plan->graph.nodes.count, count = fragment->count;
    Settings settings = *plan->settings;
    settings.threads = 1;
    Assembly assembly = {arena,
                         plan,
                         spec,
                         port,
                         {{arena, {NEW_ZEROS(arena, Node *, id_count), id_count, id_count}},
                          .settings = &settings,
                          .first_piece = spec->number << 32, /* for RANDOM and UniqueID */
                          .class_count = id_count + count},
                         NEW_ZEROS(arena, const OperatorClass *, id_count + count),
                         NEW_ARRAY(arena, Node *, count)};
    assembly.plan.classes = assembly.classes;
    TaskReport report = {spec->number, .outcomes = {NEW_ZEROS(arena, PartOutcome, count), count}};
    for (size_t i = 0; i < count; i++)
        add_part(&assembly, &fragment->items[i], i, &report.outcomes.items[i]);
    run_plan_link(&assembly.plan);
    Pool *pool = pool_new(1);
    RunResult result = run_plan(&assembly.plan, &settings, pool, false, NULL);
    pool_free(pool);
    for (size_t i = 0, output = 0; output < assembly.plan.outputs.count; i++) {
        if (assembly.nodes[i] != assembly.plan.outputs.items[output])
            continue;
        Outcome outcome = result.outcomes[output++];
        report.outcomes.items[i].error = outcome.error;
        report.outcomes.items[i].row_count = outcome.row_count;
        report.outcomes.items[i].reader_left = outcome.reader_left;
    }
    report.notes = result.notes;
    report.sent_bytes = port->sent_bytes;
    return report;
}

/* ---- The process ---- */

/* A worker's own values come first. No credential is among them. */
static const char *const passed_variables[] = {"HADOOP_CONF_DIR", "AWS_ENDPOINT_URL",
                                               "AWS_ENDPOINT_URL_S3", "AWS_REGION",
                                               "AWS_DEFAULT_REGION"};

void task_put_surroundings(Buffer *out, Arena *arena, const char *scratch, const Shipment *shipment)
{
    Strings zones = zones_number_all(arena);
    Zone zone = zone_of_machine();
    put_strings(out, zones.items, zones.count);
    put_string(out, zone_is_named(zone) ? zone_name(zone) : "UTC");
    put_string(out, hadoop_user());
    for (size_t i = 0; i < LENGTH(passed_variables); i++)
        put_string(out, getenv(passed_variables[i]));
    put_string(out, folder_or_here(arena, "."));
    put_string(out, scratch);
    shipment_put(out, shipment);
}

/* Returns the shared folder. */
static const char *take_surroundings(Arena *arena, Message *in, Shipment *shipment)
{
    zones_take_numbers(get_strings(arena, in));
    setenv("TZ", get_string(in), true);
    setenv("HADOOP_USER_NAME", get_string(in), true);
    for (size_t i = 0; i < LENGTH(passed_variables); i++) {
        const char *value = get_string(in);
        if (value)
            setenv(passed_variables[i], value, false);
    }
    /* The launcher has named the shipped libraries, which commands and functions should not get. */
    const char *libraries = getenv("LD_LIBRARY_PATH");
    const char *rest = strchrnul(libraries = libraries ? libraries : "", ':');
    const char *folder = str_to_c(arena, str_between(libraries, rest));
    if (*rest)
        setenv("LD_LIBRARY_PATH", str_to_c(arena, str_of(rest + 1)), true);
    else
        unsetenv("LD_LIBRARY_PATH");
    (void)!chdir(get_string(in));
    const char *scratch = get_string(in);
    *shipment = shipment_get(arena, in);
    shipment->folder = folder;
    return scratch;
}

static bool check_shared(Arena *arena, const char *scratch, Error *error)
{
    FileStatus status;
    if (path_find(arena, scratch, &status, error))
        return true;
    error_prefix(error, "a worker cannot see the folder that the job's tasks share: ");
    return error_hint(error, "Set pig.temp.dir to a folder on HDFS, S3 or a shared disk.");
}

Str task_removing(Arena *arena, const Settings *settings, const Strings *folders)
{
    Buffer text = {0};
    put_properties(&text, settings);
    put_strings(&text, folders->items, folders->count);
    return buffer_finish(&text, arena);
}

static uint64_t processor_micros(void)
{
    uint64_t micros = 0;
    for (int who = RUSAGE_CHILDREN; who <= RUSAGE_SELF; who++) {
        struct rusage usage;
        getrusage(who, &usage);
        micros += (uint64_t)((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
                             usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    }
    return micros;
}

static void work(Arena *arena, const Texts *texts, TaskPort *port, const char *links, Buffer *out)
{
    Message common = {texts->items[0]}, own = {texts->items[1]};
    TaskSpec spec = task_spec_get(arena, &own);
    Shipment shipment;
    SharedPlan shared = {0};
    Error error;
    TaskReport report = {spec.number, &error};
    const char *scratch = take_surroundings(arena, &common, &shipment);
    if (recipe_follow(arena, &common, &shipment, links, &shared, &error) &&
        check_shared(arena, scratch, &error)) {
        Message encoded = {get_texts(arena, &common).items[spec.fragment]};
        Fragment fragment = fragment_get(arena, &encoded);
        report = task_run(arena, &shared.plan, &fragment, &spec, port);
    }
    report.processor_micros = processor_micros();
    task_report_put(out, &shared.sources, &report);
}

static void remove_folders(Arena *arena, Str text)
{
    Message in = {text};
    Settings *settings = NEW(arena, Settings);
    get_properties(arena, &in, settings);
    settings_serve_remote(settings, false);
    Strings folders = get_strings(arena, &in);
    for (size_t i = 0; i < folders.count; i++)
        (void)!path_remove(folders.items[i], &(Error){0});
}

/* What functions and commands print or read must not meet the blocks. */
static TaskPort take_standard_streams(void)
{
    enum { PIPE_BYTES = 1 << 20 };
    TaskPort port = {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3),
                     fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)};
    fcntl(port.input, F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(port.output, F_SETPIPE_SZ, PIPE_BYTES);
    close(STDIN_FILENO);
    (void)!open("/dev/null", O_RDONLY);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return port;
}

int task_main(void)
{
    TaskPort port = take_standard_streams();
    Arena arena = {0}, lasting = {0};
    Texts texts;
    if (!pipe_read_texts(&lasting, port.input, &texts) || texts.count != 2) {
        fputs("trotter: -task is for the launchers of -x spark and -x mapreduce\n", stderr);
        return EXIT_FAILURE;
    }
    Buffer report = {0};
    const char *links =
        arena_printf(&lasting, "%s/trotter-task-%s", folder_or_here(&lasting, temporary_folder()),
                     unique_name(&lasting));
    if (texts.items[0].size) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        work(&arena, &texts, &port, links, &report);
    } else {
        remove_folders(&arena, texts.items[1]);
    }
    arena_free(&arena);
    settings_serve_remote(NULL, false);
    (void)!path_remove(links, &(Error){0});
    /* The launcher sends all blocks before it listens. */
    for (char rest[16 << 10]; read(port.input, rest, sizeof rest) > 0;)
        continue;
    bool ok = port_send(&port, REPORT_KEY, buffer_str(&report), &(Error){0});
    buffer_free(&report);
    arena_free(&lasting);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
