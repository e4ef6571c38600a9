/* A session whose statements are typed one by one: each runs at once, and none ends it by failing.
 */
#include "session/state.h"

/* What a user may want completed. */
static Strings known_words(Arena *arena, const Planner *planner)
{
    Strings words = {0};
    for (size_t i = 0; i < planner->aliases.count; i++) {
        const Alias *alias = &planner->aliases.items[i];
        const Type *type = alias->node->type;
        LIST_ADD(arena, words, alias->name);
        for (size_t j = 0; type && j < type->field_count; j++)
            if (type->fields[j].name)
                LIST_ADD(arena, words, type->fields[j].name);
    }
    for (const Function *const *family = planner->families; *family; family++)
        for (const Function *function = *family; function->name; function++)
            LIST_ADD(arena, words, function->name);
    return words;
}

bool plan_at_once(Session *session, const Statement *statement)
{
    Planner *planner = &session->planner;
    size_t earlier_count = planner->aliases.count;
    if (!plan_statement(planner, statement, &session->error))
        return false;
    for (size_t i = earlier_count; i < planner->aliases.count; i++) {
        if (planner->aliases.items[i].node->error) {
            session->error = *planner->aliases.items[i].node->error;
            planner->aliases.count = earlier_count;
            return false;
        }
    }
    return true;
}

/* Returns whether the user goes on. */
static bool run_entry(Session *session, Str text)
{
    Frame frame = {0};
    if (!session_run_script(session, source_new(&session->arena, "shell", text), &frame) ||
        !session_run_pending(session))
        batch_report_error(&session->batch, &session->error);
    Batch *batch = &session->batch;
    notes_merge(&session->arena, &batch->notes, &session->planner.notes);
    batch_sum_up(batch);
    session->planner.notes.count = batch->pending.count = batch->failed_count = 0;
    session->expansion_count = session->substituter.expanded_bytes = 0;
    session->dump_failed = false;
    return !frame.has_quit && !batch->reader_left;
}

void run_entries(Session *session)
{
    session->has_printed = true;
    for (bool goes_on = true; goes_on;) {
        Arena arena = {0};
        Strings words = known_words(&arena, &session->planner);
        Str text;
        goes_on =
            session->options.read_entry(&session->arena, &words, &text) && run_entry(session, text);
        arena_free(&arena);
    }
}
