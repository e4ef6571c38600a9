/* Searches for a few input rows on which every step shows what it does.
 *
 * The plan is a black box. A trial runs the real operators on some rows, with a tap on every node,
 * and notes which goals the node met: that it gave rows, dropped some, or matched some. The search
 *
 *   1. grows: takes more and more of each input's sample, while goals are unmet;
 *   2. shrinks: removes ever smaller runs of rows, as long as no goal is lost;
 *   3. invents: tries guessed rows for the goals that are left, and shrinks again.
 *
 * What is printed is what the last accepted trial saw, so it is consistent even with RANDOM. */
#include "inspect/illustrate.h"

#include "inspect/invent.h"
#include "inspect/step.h"
#include "inspect/table.h"
#include "inspect/visible.h"

#include <time.h>

enum {
    MOST_SAMPLED_ROWS = 1 << 17, /* of each input */
    MOST_TRIAL_ROWS = 1 << 19,   /* from one node, such as a CROSS */
    FIRST_ROWS = 2,
    MOST_SHOWN_ROWS = 8,
    MOST_NOTED_ROWS = 64,
    MOST_CELL_COLUMNS = 60,
    MOST_SECONDS = 3, /* for each part of the search, which slow commands or functions may need */
};

enum {
    GOAL_ROWS = 1,
    GOAL_SEVERAL_ROWS = 2,
    GOAL_FEWER_ROWS = 4, /* than it received: some were dropped, or grouped */
    GOAL_MATCH = 8,
    GOAL_NO_MATCH = 16, /* in an outer join or a COGROUP */
};

/* What a trial saw of one node. */
typedef struct {
    size_t row_count;
    unsigned met;
    Table table; /* of its first rows */
} Sight;

typedef struct {
    const Node *input;
    Value row;
    bool is_invented;
} Example;

typedef LIST(Example) Examples;

typedef struct {
    Arena arena;
    Examples examples;
    Sight *sights; /* by id */
    size_t score;  /* the number of goals that it met */
} Trial;

typedef struct Search Search;

/* The fixed facts of one node. */
typedef struct {
    Search *search;
    const Node *node;
    unsigned goals;
    bool is_shown;
    Sample sample; /* these two for an input */
    Values fed;
} Station;

struct Search {
    Arena *arena;
    Settings settings;
    RunPlan plan;
    Steps steps;
    Station *stations; /* by id */
    size_t id_count, goal_count;
    Nodes inputs, taps;
    Trial *best, *trial;
    time_t deadline;
    Error error;
    const Error *obstacle; /* that kept it from trying all of the samples */
};

/* ---- Trials ---- */

static unsigned goals_of(const Node *node)
{
    unsigned goals = GOAL_ROWS | GOAL_SEVERAL_ROWS;
    switch (node->kind) {
    case NODE_FILTER:
    case NODE_AGGREGATE: return goals | GOAL_FEWER_ROWS;
    case NODE_LIMIT:
        return node->expr->kind == EXPR_CONSTANT && node->expr->constant->longs[0] < MOST_SHOWN_ROWS
                   ? goals | GOAL_FEWER_ROWS
                   : goals;
    case NODE_GROUP:
        return goals | (node->inputs.count > 1 ? GOAL_MATCH | GOAL_NO_MATCH : GOAL_FEWER_ROWS);
    case NODE_JOIN:
        return goals | GOAL_MATCH |
               (node->inputs.items[0].kept || node->inputs.items[1].kept ? GOAL_NO_MATCH : 0);
    default: return goals;
    }
}

/* Whether all inputs of a JOIN or COGROUP have a part in the row. */
static bool is_match(const Node *node, const Vector *rows, size_t row)
{
    bool all = true;
    for (size_t i = 0; i < node->inputs.count; i++)
        all &= node->kind == NODE_JOIN ? rows->children[i]->valid[row]
                                       : rows->children[1 + i]->ranges[row].size > 0;
    return all;
}

static bool observe(void *state, Context *context, const Vector *rows)
{
    const Station *station = state;
    Sight *sight = &station->search->trial->sights[station->node->id];
    for (size_t i = 0; station->goals & GOAL_MATCH && i < rows->count; i++)
        sight->met |= is_match(station->node, rows, i) ? GOAL_MATCH : GOAL_NO_MATCH;
    if (station->is_shown && sight->row_count < MOST_NOTED_ROWS)
        table_add(&sight->table,
                  vector_slice(context->arena, rows, 0,
                               MIN(rows->count, MOST_NOTED_ROWS - sight->row_count)));
    sight->row_count += rows->count;
    return sight->row_count <= MOST_TRIAL_ROWS ||
           error_set(context->error, "this step gives more rows than ILLUSTRATE's limit of %d",
                     MOST_TRIAL_ROWS);
}

static void score(const Search *search, Trial *trial, const Node *node)
{
    Sight *sight = &trial->sights[node->id];
    size_t received = node->inputs.count ? trial->sights[node_input(node)->id].row_count : 0;
    sight->met |= (sight->row_count ? GOAL_ROWS : 0) |
                  (sight->row_count > 1 ? GOAL_SEVERAL_ROWS : 0) |
                  (sight->row_count < received ? GOAL_FEWER_ROWS : 0);
    sight->met &= search->stations[node->id].goals;
    trial->score += (size_t)__builtin_popcount(sight->met);
}

/* Begins the next trial, with no examples. */
static Trial *trial_start(Search *search)
{
    Trial *trial = search->trial;
    arena_rewind(&trial->arena, (ArenaMark){0});
    *trial = (Trial){trial->arena};
    trial->sights = NEW_ZEROS(&trial->arena, Sight, search->id_count);
    return trial;
}

static void trial_add(Trial *trial, const Example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LIST_ADD(&trial->arena, trial->examples, examples[i]);
}

static bool trial_run(Search *search)
{
    Trial *trial = search->trial;
    const Nodes *nodes = &search->plan.nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        search->stations[nodes->items[i]->id].fed = (Values){0};
        trial->sights[nodes->items[i]->id].table =
            (Table){&trial->arena, nodes->items[i]->type, MOST_CELL_COLUMNS};
    }
    for (size_t i = 0; i < trial->examples.count; i++)
        LIST_ADD(&trial->arena, search->stations[trial->examples.items[i].input->id].fed,
                 trial->examples.items[i].row);
    if (!probe_run(&search->plan.graph, &search->taps, &search->settings, &search->error))
        return false;
    for (size_t i = 0; i < nodes->count; i++)
        score(search, trial, nodes->items[i]);
    return true;
}

static bool loses_any(const Search *search, unsigned goals)
{
    for (size_t id = 0; id < search->id_count; id++)
        if (search->best->sights[id].met & ~search->trial->sights[id].met & goals)
            return true;
    return false;
}

static void accept(Search *search)
{
    Trial *former = search->best;
    search->best = search->trial;
    search->trial = former;
}

static bool has_time(const Search *search) { return time(NULL) <= search->deadline; }

/* ---- The search ---- */

/* The inputs take turns, so that early rows of all come before late ones. Returns whether any has
 * more. */
static bool add_samples(Search *search, Trial *trial, size_t count)
{
    bool has_more = true;
    for (size_t row = 0; row < count && has_more; row++) {
        has_more = false;
        for (size_t i = 0; i < search->inputs.count; i++) {
            const Node *input = search->inputs.items[i];
            const Values *rows = &search->stations[input->id].sample.rows;
            if (row < rows->count)
                trial_add(trial, &(Example){input, rows->items[row]}, 1);
            has_more |= row + 1 < rows->count;
        }
    }
    return has_more;
}

/* Fails if every trial does. The first may fail for lack of rows, as when a scalar is null. */
static bool grow(Search *search)
{
    search->deadline = time(NULL) + MOST_SECONDS;
    bool goes_on = true;
    for (size_t count = FIRST_ROWS; goes_on; count *= 4) {
        goes_on = add_samples(search, trial_start(search), count);
        if (trial_run(search)) {
            if (!search->best->sights || search->trial->score > search->best->score)
                accept(search);
        } else if (search->best->sights) {
            search->obstacle = CLONE(search->arena, &search->error);
            break;
        }
        goes_on &= search->best->score < search->goal_count && has_time(search);
    }
    return search->best->sights;
}

/* From the end, so that early rows stay and invented ones go. */
static void shrink(Search *search)
{
    search->deadline = time(NULL) + MOST_SECONDS;
    for (size_t run = search->best->examples.count; run > 1;) {
        run = divide_up(run, 2);
        for (size_t end = search->best->examples.count, start; end && has_time(search);
             end = start) {
            const Examples *examples = &search->best->examples;
            Trial *trial = trial_start(search);
            start = end - MIN(end, run);
            trial_add(trial, examples->items, start);
            trial_add(trial, examples->items + end, examples->count - end);
            if (trial_run(search) && !loses_any(search, ~0U))
                accept(search);
        }
    }
}

/* One of the examples for the input, each in turn; null if it has none. */
static Value example_row(const Search *search, const Node *input, size_t turn)
{
    Values rows = {0};
    const Examples *examples = &search->best->examples;
    for (size_t i = 0; i < examples->count && rows.count <= turn; i++)
        if (examples->items[i].input == input)
            LIST_ADD(search->arena, rows, examples->items[i].row);
    return rows.count ? rows.items[turn % rows.count] : (Value){0};
}

static bool try_invention(Search *search, const Nodes *needed, unsigned goal, size_t attempt)
{
    const Node *node = needed->items[needed->count - 1];
    Trial *trial = trial_start(search);
    Invention invention = {search->arena, &search->settings,
                           NEW_ZEROS(&trial->arena, Witness, search->id_count), attempt, 1};
    for (size_t i = 0; i < search->inputs.count; i++)
        invention.witnesses[search->inputs.items[i]->id].row =
            example_row(search, search->inputs.items[i], attempt / 2);
    invent(&invention, needed, goal != GOAL_FEWER_ROWS);
    trial_add(trial, search->best->examples.items, search->best->examples.count);
    for (size_t i = 0; i < needed->count; i++) {
        const Witness *witness = &invention.witnesses[needed->items[i]->id];
        size_t copies = witness->row.kind ? invention.copies - !witness->is_changed : 0;
        while (copies--)
            trial_add(trial, &(Example){needed->items[i], witness->row, true}, 1);
    }
    return trial->examples.count > search->best->examples.count && trial_run(search) &&
           trial->sights[node->id].met & goal && !loses_any(search, GOAL_ROWS | GOAL_MATCH);
}

static void invent_for(Search *search, Node *node, unsigned goal)
{
    if (!(search->stations[node->id].goals & ~search->best->sights[node->id].met & goal) ||
        !has_time(search))
        return;
    Nodes needed = nodes_in_order(&search->plan.graph, &(Nodes){&node, 1});
    for (size_t attempt = 0; attempt < INVENT_ATTEMPTS; attempt++) {
        if (try_invention(search, &needed, goal, attempt)) {
            accept(search);
            return;
        }
    }
}

/* As many fields as the script reads by position. */
static size_t used_width(Search *search, const Node *input)
{
    RunPlan plan =
        run_plan_new(search->arena, &search->plan.graph, &search->plan.outputs, &search->settings);
    rule_prune(&plan);
    return MAX(plan.graph.nodes.items[input->id]->demand->fields.count, 1);
}

static void fill_empty_inputs(Search *search)
{
    for (size_t i = 0; i < search->inputs.count; i++) {
        const Node *input = search->inputs.items[i];
        if (search->stations[input->id].sample.rows.count)
            continue;
        Trial *trial = trial_start(search);
        trial_add(trial, search->best->examples.items, search->best->examples.count);
        Value row = invent_row(search->arena, input->type, used_width(search, input));
        trial_add(trial, &(Example){input, row, true}, 1);
        if (trial_run(search))
            accept(search);
    }
}

/* Returns whether it added any. */
static bool invent_rows(Search *search)
{
    size_t count = search->best->examples.count;
    search->deadline = time(NULL) + MOST_SECONDS;
    fill_empty_inputs(search);
    for (size_t i = 0; i < search->plan.nodes.count; i++) {
        Node *node = search->plan.nodes.items[i];
        invent_for(search, node, node->kind == NODE_FILTER ? GOAL_ROWS : GOAL_MATCH);
        if (node->kind == NODE_FILTER)
            invent_for(search, node, GOAL_FEWER_ROWS);
    }
    return search->best->examples.count > count;
}

/* ---- The page ---- */

static bool rows_equal(const TableRow *a, const TableRow *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = str_equal(a->cells[i].text, b->cells[i].text);
    return equal;
}

/* Marks the rows that a trial without the invented ones does not give. */
static void mark_invented(Search *search)
{
    Trial *real = trial_start(search), *best = search->best;
    for (size_t i = 0; i < best->examples.count; i++)
        trial_add(real, &best->examples.items[i], !best->examples.items[i].is_invented);
    if (real->examples.count == best->examples.count)
        return;
    bool ran = trial_run(search);
    for (size_t id = 0; id < search->id_count; id++) {
        Table *table = &best->sights[id].table, *known = &real->sights[id].table;
        for (size_t i = 0; i < table->rows.count; i++) {
            size_t j = 0;
            while (j < known->rows.count &&
                   !rows_equal(&table->rows.items[i], &known->rows.items[j]))
                j++;
            table->rows.items[i].is_marked = !ran || j == known->rows.count;
            if (j < known->rows.count)
                known->rows.items[j] = known->rows.items[--known->rows.count];
        }
    }
}

/* Returns whether a marked row is shown. */
static bool print_step(Search *search, const Step *step, Buffer *out)
{
    const Sight *sight = &search->best->sights[step->result->id];
    const Sample *sample = &search->stations[step->node->id].sample;
    Table table = sight->table;
    table.type = step->type;
    table.rows.count = MIN(table.rows.count, MOST_SHOWN_ROWS);
    buffer_printf(out, "%s%s\n", out->size ? "\n" : "",
                  visible_text(search->arena, step_statement(search->arena, step)));
    table_print(&table, out);
    if (sight->row_count > table.rows.count)
        buffer_printf(out, "  (and %zu more)\n", sight->row_count - table.rows.count);
    if (!sight->row_count)
        buffer_add_text(out, "  (no example was found)\n");
    if (sample->is_unread)
        buffer_add_text(out, "  (the input can be read only once, so it was not sampled)\n");
    if (sample->is_partial)
        buffer_printf(out, "  (chosen from a sample of %zu rows)\n", sample->rows.count);
    bool has_marks = false;
    for (size_t i = 0; i < table.rows.count; i++)
        has_marks |= table.rows.items[i].is_marked;
    return has_marks;
}

static void print_steps(Search *search, Buffer *out)
{
    bool has_marks = false;
    for (size_t i = 0; i < search->steps.list.count; i++)
        if (search->stations[search->steps.list.items[i]->result->id].is_shown)
            has_marks |= print_step(search, search->steps.list.items[i], out);
    if (has_marks)
        buffer_add_text(
            out, "\n* Invented, or made from an invented row: no example was found in the data.\n");
    if (search->obstacle)
        buffer_printf(out, "\nThe search stopped early, at line %zu: %s.\n",
                      span_place(search->obstacle->span).line,
                      visible_text(search->arena, search->obstacle->message));
}

/* ---- Setting up ---- */

/* The plan's own outputs get no tap, and so are never run. */
static bool add_station(Search *search, Node *node)
{
    Graph *graph = &search->plan.graph;
    Station *station = &search->stations[node->id];
    if (node->kind == NODE_STORE || node->kind == NODE_SCALAR)
        return true;
    bool has_fields = node->type->kind != KIND_TUPLE || node->type->field_count;
    *station = (Station){search, node, goals_of(node),
                         has_fields && search->steps.by_node[node->id]->result == node};
    search->goal_count += (size_t)__builtin_popcount(station->goals);
    LIST_ADD(search->arena, search->taps, probe_tap(graph, node, observe, station));
    if (node->error) {
        search->error = *node->error;
        return false;
    }
    if (node->inputs.count)
        return true;
    if (!probe_sample(graph, node, &search->settings, MOST_SAMPLED_ROWS, &station->sample,
                      &search->error))
        return false;
    probe_feed(node, &station->fed);
    LIST_ADD(search->arena, search->inputs, node);
    return true;
}

static bool find_examples(Search *search)
{
    for (size_t i = 0; i < search->plan.nodes.count; i++)
        if (!add_station(search, search->plan.nodes.items[i]))
            return false;
    if (!grow(search))
        return false;
    shrink(search);
    if (invent_rows(search))
        shrink(search);
    mark_invented(search);
    return true;
}

bool illustrate(const Graph *script, const Nodes *outputs, const Settings *settings, Buffer *out,
                Error *error)
{
    Arena arena = {0};
    Trial trials[2] = {0};
    Search search = {&arena, *settings, .best = trials, .trial = trials + 1};
    /* The size of a sample is counted in pieces and batches. */
    search.settings.piece_bytes = settings_default().piece_bytes;
    search.settings.batch_rows = settings_default().batch_rows;
    search.settings.threads = 1;
    search.plan = run_plan_new(&arena, script, outputs, &search.settings);
    rule_fold_constants(&search.plan);
    search.steps = steps_of(&search.plan);
    search.id_count = search.plan.graph.nodes.count;
    search.stations = NEW_ZEROS(&arena, Station, search.id_count);
    bool ok = find_examples(&search);
    if (ok)
        print_steps(&search, out);
    else
        *error = search.error;
    arena_free(&trials[0].arena);
    arena_free(&trials[1].arena);
    arena_free(&arena);
    return ok;
}
