#include "plan/journal.h"

#include <glib.h>

static void free_births(void *births) { g_hash_table_destroy(births); }

static void record_properties(Planner *planner)
{
    Arena *arena = planner->graph.arena;
    Journal *journal = planner->journal;
    const Settings *now = planner->settings;
    size_t count = now->properties.count, bytes = count * sizeof(Property);
    if (journal->entries.count && journal->settings.properties.count == count &&
        (!count || memcmp(journal->settings.properties.items, now->properties.items, bytes) == 0))
        return;
    journal->settings = *now;
    journal->settings.properties.items =
        count ? arena_copy(arena, now->properties.items, bytes) : NULL;
    LIST_ADD(arena, journal->entries,
             (JournalEntry){JOURNAL_PROPERTIES, .settings = journal->settings});
}

void journal_start(Planner *planner)
{
    planner->journal = NEW(planner->graph.arena, Journal);
    planner->journal->births = g_hash_table_new(NULL, NULL);
    arena_defer(planner->graph.arena, free_births, planner->journal->births);
    record_properties(planner);
}

void journal_add(Planner *planner, JournalEntry entry)
{
    if (!planner->journal)
        return;
    record_properties(planner);
    LIST_ADD(planner->graph.arena, planner->journal->entries, entry);
}

void journal_open(Planner *planner)
{
    if (!planner->journal)
        return;
    planner->journal->first_id = planner->graph.nodes.count;
    planner->journal->found = (Aliases){0};
    planner->journal->reads_latest = false;
}

/* The alias that `@` stands for stays the last. */
void journal_note_found(const Planner *planner, const char *name, Alias alias)
{
    Journal *journal = planner->journal;
    LIST_ADD(planner->graph.arena, journal->found, alias);
    if ((journal->reads_latest |= strcmp(name, "@") == 0))
        LIST_ADD(planner->graph.arena, journal->found,
                 planner->aliases.items[planner->aliases.count - 1]);
}

void journal_close(Planner *planner, const Statement *statement)
{
    Journal *journal = planner->journal;
    if (!journal)
        return;
    bool defines = statement->kind == STATEMENT_DEFINE;
    journal_add(planner, (JournalEntry){defines ? JOURNAL_DEFINITION : JOURNAL_STATEMENT,
                                        *statement, planner->directory, journal->found,
                                        planner->definitions.count - defines});
    Birth birth = {journal->entries.count - 1};
    for (size_t id = journal->first_id; id < planner->graph.nodes.count; id++) {
        Node *node = planner->graph.nodes.items[id];
        if (node->kind == NODE_SCALAR)
            continue;
        g_hash_table_insert(journal->births, node, CLONE(planner->graph.arena, &birth));
        birth.ordinal++;
    }
}

const Birth *journal_birth(const Journal *journal, const Node *node)
{
    return g_hash_table_lookup(journal->births, node);
}
