/* A task's side of a recipe. */
#include "cluster/recipe.h"

#include "cluster/tuning.h"
#include "external/registry.h"
#include "plan/bind.h"
#include "syntax/parser.h"

typedef struct {
    Arena *arena;
    Message *in;
    const Shipment *shipment;
    const char *links;
    Sources *sources;
    Error *error;
    Settings *settings;
    Registry *registry;
    Planner planner;
    Nodes *born; /* by entry */
    size_t entry_count;
    const Error *mistake; /* the first that a statement had */
} Follower;

static const Error failed_on_driver = {.message = "this relation could not be made"};

static bool fail_other_plan(const Follower *follower)
{
    if (follower->mistake) {
        *follower->error = *follower->mistake;
        error_prefix(follower->error, "on a worker, ");
    } else {
        error_set(follower->error, "a worker did not get the same plan from the script");
    }
    return error_hint(follower->error, "Workers need the files that schemas are read from, "
                                       "unchanged, and the languages that functions are in.");
}

/* NULL if there is no such node. */
static Node *get_node(Follower *follower)
{
    uint64_t entry = get_number(follower->in), ordinal = get_number(follower->in);
    return entry < follower->entry_count && ordinal < follower->born[entry].count
               ? follower->born[entry].items[ordinal]
               : NULL;
}

static Span get_place(Follower *follower)
{
    Sources *sources = follower->sources;
    Span span = span_get(follower->arena, follower->in, sources);
    for (size_t i = sources->count; i--;)
        if (sources->items[i] == span.source)
            return span;
    LIST_ADD(follower->arena, *sources, span.source);
    return span;
}

static const char *find_file(const Follower *follower, const char *path)
{
    return shipment_find(follower->shipment, path, follower->links, follower->error);
}

static bool get_statement(Follower *follower, Statement *statement)
{
    Arena *arena = follower->arena;
    Planner *planner = &follower->planner;
    Span start = get_place(follower);
    Parser parser = parser_start(arena, start.source, follower->error);
    parser_seek(&parser, start.offset);
    if (!parse_statement(&parser, statement))
        return false;
    NameSlots names = statement_names(arena, statement);
    for (size_t i = 0; i < names.count; i++)
        *names.items[i] = get_string(follower->in);
    planner->definitions.count = message_number(follower->in);
    planner->aliases.count = 0;
    for (size_t n = message_number(follower->in); n; n--) {
        Alias alias = {get_string(follower->in)};
        if ((alias.node = get_node(follower)))
            LIST_ADD(arena, planner->aliases, alias);
    }
    NameSlots shipped = statement_shipped(arena, statement);
    for (size_t i = 0; i < shipped.count; i++)
        if (!(*shipped.items[i] = find_file(follower, get_string(follower->in))))
            return false;
    return true;
}

/* A mistake only matters if the plan turns out to lack something. */
static void plan_again(Follower *follower, const Statement *statement, Nodes *born)
{
    Planner *planner = &follower->planner;
    Error *error = follower->error;
    size_t first = planner->graph.nodes.count;
    bool ok;
    if (statement->kind == STATEMENT_IF || statement->kind == STATEMENT_WHILE) {
        Scope scope = scope_new(planner, NULL, error);
        const Expr *condition = bind_condition(&scope, statement->condition);
        ok = condition && plan_test(planner, statement->span, bind_constant(&scope, condition));
    } else if (statement->kind == STATEMENT_STORE || statement->kind == STATEMENT_DUMP) {
        ok = plan_output(planner, statement, error);
    } else {
        ok = plan_statement(planner, statement, error);
    }
    if (!ok && !follower->mistake)
        follower->mistake = CLONE(follower->arena, error);
    for (size_t id = first; id < planner->graph.nodes.count; id++) {
        Node *node = planner->graph.nodes.items[id];
        follower->mistake = follower->mistake ? follower->mistake : node->error;
        if (node->kind != NODE_SCALAR)
            LIST_ADD(follower->arena, *born, node);
    }
}

static bool follow_kept(Follower *follower)
{
    Node *node = get_node(follower);
    uint64_t row_count = get_number(follower->in);
    if (!node)
        return fail_other_plan(follower);
    node_become_kept(node, NULL, row_count,
                     message_number(follower->in) ? &failed_on_driver : NULL);
    return true;
}

static bool follow_blocks(Follower *follower, const char *directory)
{
    CodeBlocks blocks = {0};
    for (size_t n = message_number(follower->in); n; n--) {
        CodeBlock block = {(Language)message_number(follower->in)};
        block.code = get_place(follower);
        LIST_ADD(follower->arena, blocks, block);
    }
    return registry_add_blocks(follower->registry, &blocks, directory, follower->error);
}

static bool follow_code_file(Follower *follower, const char *directory)
{
    const char *path = find_file(follower, get_string(follower->in));
    const char *dialect = get_string(follower->in), *space = get_string(follower->in);
    return path &&
           registry_add_file(follower->registry, path, dialect, space, directory, follower->error);
}

static bool follow_jars(Follower *follower, const char *directory)
{
    InputFiles jars = get_files(follower->arena, follower->in);
    for (size_t i = 0; i < jars.count; i++) {
        const char *path = find_file(follower, jars.items[i].path);
        if (!path)
            return false;
        jars_register(follower->planner.jars, directory, path);
    }
    return true;
}

static bool follow_entry(Follower *follower, size_t index)
{
    JournalKind kind = (JournalKind)message_number(follower->in);
    const char *directory = follower->planner.directory = get_string(follower->in);
    Statement statement;
    switch (kind) {
    case JOURNAL_KEPT: return follow_kept(follower);
    case JOURNAL_PROPERTIES:
        get_properties(follower->arena, follower->in, follower->settings);
        if (!index)
            jars_reset(follower->planner.jars, follower->settings,
                       folder_or_here(follower->arena, "."));
        return true;
    case JOURNAL_CODE_BLOCKS:
        return follow_blocks(follower, folder_or_here(follower->arena, directory));
    case JOURNAL_CODE_FILE:
        return follow_code_file(follower, folder_or_here(follower->arena, directory));
    case JOURNAL_JAR: return follow_jars(follower, directory);
    default:
        if (!get_statement(follower, &statement))
            return false;
        plan_again(follower, &statement, &follower->born[index]);
        return true;
    }
}

static bool get_outputs(Follower *follower, Nodes *outputs)
{
    for (size_t n = message_number(follower->in); n; n--) {
        Node *node = get_node(follower);
        if (!node || node->kind == NODE_INVALID)
            return fail_other_plan(follower);
        if (message_number(follower->in))
            node = node_new(&follower->planner.graph, NODE_KEEP, node->span, node->type, node);
        node->may_be_streamed = message_number(follower->in);
        LIST_ADD(follower->arena, *outputs, node);
    }
    return true;
}

/* Each LOAD gets one file that stands for all of the driver's. */
static bool get_loads(Follower *follower, RunPlan *plan)
{
    Arena *arena = follower->arena;
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *node = plan->nodes.items[i];
        if (node->kind == NODE_INVALID)
            return false;
        if (node->kind != NODE_LOAD)
            continue;
        node->row_count = get_number(follower->in);
        InputFile all = {arena_printf(arena, "%llx", (unsigned long long)get_number(follower->in))};
        all.regular = message_number(follower->in);
        node->files = (InputFiles){CLONE(arena, &all), 1};
        node->error = message_number(follower->in) ? &failed_on_driver : NULL;
    }
    return !follower->in->is_broken;
}

bool recipe_follow(Arena *arena, Message *in, const Shipment *shipment, const char *links,
                   SharedPlan *shared, Error *error)
{
    Settings *settings = NEW(arena, Settings);
    *shared = (SharedPlan){0};
    *settings = (Settings){.threads = 1, .batch_rows = get_number(in)};
    settings->piece_bytes = get_number(in);
    settings->strict = get_number(in);
    settings->lenient = get_number(in);
    settings->start_millis = (int64_t)get_number(in);
    unsigned rules_off = (unsigned)get_number(in);
    size_t entry_count = get_number(in);
    settings_serve_remote(settings, false);
    Registry *registry = registry_new(arena);
    Follower follower = {
        arena,
        in,
        shipment,
        links,
        &shared->sources,
        error,
        settings,
        registry,
        {{arena}, settings, NULL, registry_families(registry), registry_jars(registry)},
        NEW_ZEROS(arena, Nodes, entry_count),
        entry_count};
    for (size_t i = 0; i < entry_count; i++)
        if (*message_take(in, 1).data && !follow_entry(&follower, i))
            return false;
    get_properties(arena, in, settings);
    settings->memory_bytes = tuning_of(settings).task_memory_bytes;
    Nodes outputs = {0};
    if (!get_outputs(&follower, &outputs))
        return false;
    shared->plan = run_plan_copy(arena, &follower.planner.graph, &outputs, settings);
    if (!get_loads(&follower, &shared->plan))
        return fail_other_plan(&follower);
    optimize(&shared->plan, rules_off);
    return get_number(in) == plan_fingerprint(&shared->plan) || fail_other_plan(&follower);
}
