/* The driver's side of a recipe. recipe_follow.c reads the parts in the same order. */
#include "cluster/recipe.h"

#include "syntax/lexer.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    Arena *arena;
    const Journal *journal;
    Shipment *shipment;
    Sources *sources;
    bool *is_needed; /* by entry */
    Buffer out;
    Error *error;
} Writer;

static void need(Writer *writer, const Node *node)
{
    const Birth *birth = journal_birth(writer->journal, node);
    if (birth)
        writer->is_needed[birth->entry] = true;
}

/* The NODE_KEEP of a relation that a loop keeps has no statement of its own. */
static const Node *planned_part(const Writer *writer, const Node *output)
{
    return journal_birth(writer->journal, output) ? output : node_input(output);
}

static void choose_entries(Writer *writer, const Nodes *outputs)
{
    const JournalEntry *entries = writer->journal->entries.items;
    size_t count = writer->journal->entries.count;
    writer->is_needed = NEW_ZEROS(writer->arena, bool, count);
    for (size_t i = 0; i < outputs->count; i++)
        need(writer, planned_part(writer, outputs->items[i]));
    for (size_t i = count; i--;)
        for (size_t j = 0; writer->is_needed[i] && j < entries[i].found.count; j++)
            need(writer, entries[i].found.items[j].node);
    for (size_t i = 0; i < count; i++) {
        const Birth *kept =
            entries[i].node ? journal_birth(writer->journal, entries[i].node) : NULL;
        writer->is_needed[i] |=
            entries[i].kind > JOURNAL_KEPT || (kept && writer->is_needed[kept->entry]);
    }
}

static void put_node(Writer *writer, const Node *node)
{
    const Birth *birth = journal_birth(writer->journal, node);
    put_number(&writer->out, birth ? birth->entry : UINT64_MAX);
    put_number(&writer->out, birth ? birth->ordinal : 0);
}

/* A text is sent before the first place in it. */
static void put_place(Writer *writer, Span span)
{
    Sources *sources = writer->sources;
    span_put(&writer->out, sources, span);
    for (size_t i = sources->count; i--;)
        if (sources->items[i] == span.source)
            return;
    LIST_ADD(writer->arena, *sources, span.source);
}

static bool put_statement(Writer *writer, const JournalEntry *entry)
{
    Arena *arena = writer->arena;
    Statement statement = entry->statement;
    Token first = token_at(statement.span.source, statement.span.offset);
    bool is_later_arm = statement.kind == STATEMENT_IF && token_is(first, "else");
    put_place(writer, is_later_arm ? token_after(first).span : statement.span);
    NameSlots names = statement_names(arena, &statement);
    for (size_t i = 0; i < names.count; i++)
        put_string(&writer->out, *names.items[i]);
    message_add_number(&writer->out, entry->definition_count);
    message_add_number(&writer->out, entry->found.count);
    for (size_t i = 0; i < entry->found.count; i++) {
        put_string(&writer->out, entry->found.items[i].name);
        put_node(writer, entry->found.items[i].node);
    }
    NameSlots shipped = statement_shipped(arena, &statement);
    bool ok = true;
    for (size_t i = 0; i < shipped.count && ok; i++) {
        const char *path =
            path_resolve(arena, folder_or_here(arena, entry->directory), *shipped.items[i]);
        put_string(&writer->out, path);
        ok = ship_file(writer->shipment, path, writer->error);
    }
    return ok;
}

/* A pattern that matches nothing here stays as it is. */
static bool put_jars(Writer *writer, const char *pattern)
{
    InputFiles files = {0};
    if (!path_is_local(pattern) ||
        !listing_expand(writer->arena, &(Strings){&pattern, 1}, &files, &(Error){0}))
        files = (InputFiles){CLONE(writer->arena, &(InputFile){pattern}), 1};
    put_files(&writer->out, &files);
    bool ok = true;
    for (size_t i = 0; i < files.count && ok; i++)
        ok = ship_file(writer->shipment, files.items[i].path, writer->error);
    return ok;
}

static bool put_entry(Writer *writer, const JournalEntry *entry)
{
    Buffer *out = &writer->out;
    const Statement *statement = &entry->statement;
    message_add_number(out, entry->kind);
    put_string(out, entry->directory);
    switch (entry->kind) {
    case JOURNAL_KEPT:
        put_node(writer, entry->node);
        put_number(out, entry->node->row_count);
        message_add_number(out, entry->node->error != NULL);
        return true;
    case JOURNAL_PROPERTIES: put_properties(out, &entry->settings); return true;
    case JOURNAL_CODE_BLOCKS:
        message_add_number(out, entry->blocks.count);
        for (size_t i = 0; i < entry->blocks.count; i++) {
            message_add_number(out, entry->blocks.items[i].language);
            put_place(writer, entry->blocks.items[i].code);
        }
        return true;
    case JOURNAL_CODE_FILE: {
        const char *path = path_resolve(writer->arena, entry->directory, statement->text);
        put_string(out, path);
        put_string(out, statement->function.name);
        put_string(out, statement->name);
        return ship_file(writer->shipment, path, writer->error);
    }
    case JOURNAL_JAR:
        return put_jars(writer,
                        strstr(statement->text, "://")
                            ? statement->text
                            : path_resolve(writer->arena, entry->directory, statement->text));
    default: return put_statement(writer, entry);
    }
}

/* All that the optimizer asks of the files: about how many rows, and whether two LOADs have the
 * same. */
static void put_loads(Writer *writer, RunPlan *plan)
{
    const double *rows = guess_rows(plan);
    for (size_t i = 0; i < plan->nodes.count; i++) {
        Node *load = plan->nodes.items[i];
        if (load->kind != NODE_LOAD)
            continue;
        uint64_t digest = 0;
        bool are_regular = true;
        for (size_t j = 0; j < load->files.count; j++) {
            const InputFile *file = &load->files.items[j];
            digest = XXH3_64bits_withSeed(file->path, strlen(file->path), digest);
            are_regular &= file->regular;
        }
        put_number(&writer->out, load->row_count = 1 + (uint64_t)rows[i]);
        put_number(&writer->out, digest);
        message_add_number(&writer->out, are_regular);
        message_add_number(&writer->out, load->error != NULL);
    }
}

bool recipe_write(Arena *arena, const Planner *planner, const Nodes *outputs, unsigned rules_off,
                  Shipment *shipment, SharedPlan *shared, Error *error)
{
    const Journal *journal = planner->journal;
    const Settings *settings = planner->settings;
    *shared = (SharedPlan){run_plan_new(arena, &planner->graph, outputs, settings)};
    Writer writer = {arena, journal, shipment, &shared->sources, .error = error};
    Buffer *out = &writer.out;
    const uint64_t numbers[] = {settings->batch_rows,
                                settings->piece_bytes,
                                settings->strict,
                                settings->lenient,
                                (uint64_t)settings->start_millis,
                                rules_off,
                                journal->entries.count};
    buffer_add(out, numbers, sizeof numbers);
    choose_entries(&writer, outputs);
    bool ok = true;
    for (size_t i = 0; i < journal->entries.count && ok; i++) {
        buffer_add_byte(out, writer.is_needed[i]);
        ok = !writer.is_needed[i] || put_entry(&writer, &journal->entries.items[i]);
    }
    put_properties(out, settings);
    message_add_number(out, outputs->count);
    for (size_t i = 0; i < outputs->count; i++) {
        const Node *output = outputs->items[i], *planned = planned_part(&writer, output);
        put_node(&writer, planned);
        message_add_number(out, planned != output);
        message_add_number(out, output->may_be_streamed);
    }
    put_loads(&writer, &shared->plan);
    optimize(&shared->plan, rules_off);
    put_number(out, plan_fingerprint(&shared->plan));
    shared->recipe = buffer_finish(out, arena);
    return ok;
}
