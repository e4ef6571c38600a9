#include "inspect/step.h"

#include "base/secrets.h"
#include "inspect/phrase.h"
#include "io/file.h"

#include <search.h>

/* What is known of one node. */
typedef struct {
    const char *alias;  /* its own, or that of the hidden projection after it */
    const char *passed; /* the alias for its input, if that has none and no other reader */
    const char *family; /* the alias after which it is named if it has none */
    const char *called; /* what the script calls its rows, in front of "::" */
    bool is_inlined;    /* it is written as a part of the FOREACH that reads it */
    const Phrase *row;  /* as its consumers write it */
    Strings flattened;  /* by it and the inlined nodes before it */
} View;

typedef struct {
    Arena *arena;
    Phraser phraser;
    View *views; /* by id */
    Steps steps;
    void *uses; /* a tree of NameUse */
} Describing;

/* ---- Which nodes are steps, and their names ---- */

static bool is_identity(const Node *node)
{
    if (node->kind != NODE_PROJECT)
        return false;
    /* UNION projects each input to the common schema, even one that has it. */
    const Expr *row = node->expr;
    bool repeats_fields = node->origin == RELATION_UNION && row->kind == EXPR_TUPLE &&
                          type_equal(node->type, node_input(node)->type);
    for (size_t i = 0; repeats_fields && i < row->arg_count; i++)
        repeats_fields =
            !row->args[i] || (row->args[i]->kind == EXPR_FIELD && row->args[i]->index == i);
    return repeats_fields || row->kind == EXPR_ROW;
}

/* It passes its rows on, or only lays out those of the operator that it belongs to. */
static bool is_hidden(const Node *node)
{
    RelationKind origin = node->origin;
    return is_identity(node) ||
           (node->kind == NODE_PROJECT && (origin == RELATION_JOIN || origin == RELATION_CROSS ||
                                           origin == RELATION_DISTINCT || origin == RELATION_RANK));
}

static bool is_foreach(const Node *node)
{
    return node->kind == NODE_PROJECT || node->kind == NODE_UNNEST;
}

static void view_from_consumers(Describing *describing, const Node *node)
{
    View *view = &describing->views[node->id];
    const Node *next = node->consumers.count ? node->consumers.items[0].node : NULL;
    const View *after = next ? &describing->views[next->id] : NULL;
    bool is_private = node->consumers.count == 1;
    view->alias = !node->alias && is_private ? after->passed : node->alias;
    view->passed = is_hidden(node) ? view->alias : NULL;
    /* A filter that has only moved in front of a hidden projection reads as it was written. */
    if (node->kind == NODE_FILTER && !node->alias && is_hidden(next) && !is_identity(next)) {
        view->passed = view->alias;
        view->alias = next->consumers.count == 1
                          ? describing->views[next->consumers.items[0].node->id].passed
                          : NULL;
    }
    view->family = view->alias ? view->alias : after ? after->family : NULL;
    view->is_inlined = is_foreach(node) && (is_identity(node) || !is_hidden(node)) &&
                       !view->alias && is_private && is_foreach(next) &&
                       (!is_hidden(next) || after->is_inlined);
}

typedef struct {
    const char *name;
    bool is_taken;
    size_t suffix;
} NameUse;

static int compare_uses(const void *a, const void *b)
{
    return strcmp(((const NameUse *)a)->name, ((const NameUse *)b)->name);
}

static void leave_use(void *use) {}

static const char *unique_name(Describing *describing, const View *view)
{
    NameUse *use = CLONE(describing->arena, &(NameUse){view->family ? view->family : "rows"});
    use = *(NameUse **)tsearch(use, &describing->uses, compare_uses);
    if (!view->alias || use->is_taken)
        return arena_printf(describing->arena, "%s~%zu", use->name, ++use->suffix);
    use->is_taken = true;
    return use->name;
}

/* ---- The text of each kind of step ---- */

static const View *input_view(const Describing *describing, const Node *node, size_t input)
{
    return &describing->views[node->inputs.items[input].node->id];
}

static void remark(Describing *describing, Step *step, const char *format, const char *subject)
{
    LIST_ADD(describing->arena, step->remarks, arena_printf(describing->arena, format, subject));
}

static const char *input_name(const Step *step, size_t input)
{
    return step->inputs.items[input].step->name;
}

/* "a BY x, b BY y", or without keys "a, b". */
static const char *input_list(Describing *describing, const Step *step)
{
    const Node *node = step->node;
    const char *list = NULL;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const char *name = input_name(step, i), *key = step->inputs.items[i].key;
        if (key)
            name = strcmp(key, "'all'") == 0
                       ? arena_printf(describing->arena, "%s ALL", name)
                       : arena_printf(describing->arena, "%s BY %s", name, key);
        if (node->kind == NODE_JOIN && !i) {
            bool left = node->inputs.items[0].kept, right = node->inputs.items[1].kept;
            if (left || right)
                name = arena_printf(describing->arena, "%s %s OUTER", name,
                                    !right ? "LEFT"
                                    : left ? "FULL"
                                           : "RIGHT");
        }
        list = phrase_append(describing->arena, list, ", ", name);
    }
    return list;
}

static const char *format_text(Arena *arena, const Node *node)
{
    const char *options = NULL;
    for (size_t i = 0; i < node->setup.option_count; i++)
        options = phrase_append(arena, options, ", ",
                                phrase_quoted(arena, str_of(node->setup.options[i])));
    return node->format == &pig_storage && !options
               ? ""
               : arena_printf(arena, " USING %s(%s)", node->format->name, options ? options : "");
}

static void remark_on_fields(Describing *describing, Step *step, const Phrase *row)
{
    const Node *load = step->node;
    Demand read = {0};
    demand_add(describing->arena, &read, load->demand ? load->demand : &demand_whole);
    for (size_t i = 0; i < load->conditions.count; i++)
        expr_demand(describing->arena, load->conditions.items[i], &demand_whole, &read);
    const char *list = NULL;
    size_t count = 0;
    for (size_t i = 0; i < read.fields.count; i++) {
        count += read.fields.items[i] != NULL;
        if (read.fields.items[i])
            list = phrase_append(describing->arena, list, ", ",
                                 phrase_field(&describing->phraser, row, i)->text);
    }
    if (!read.whole && (count < load->type->field_count || load->type->kind != KIND_TUPLE))
        remark(describing, step, list ? "reads only %s" : "reads no field", list);
}

static const char *describe_load(Describing *describing, Step *step, const Phrase *row)
{
    Arena *arena = describing->arena;
    const Node *load = step->node;
    const char *paths = NULL;
    for (size_t i = 0; i < load->setup.patterns.count; i++)
        paths = phrase_append(arena, paths, ",", path_shown(load->setup.patterns.items[i]));
    for (size_t i = 0; i < load->conditions.count; i++)
        remark(describing, step, "FILTER BY %s, while reading",
               phrase_of(&describing->phraser, load->conditions.items[i], row)->text);
    remark_on_fields(describing, step, row);
    paths = paths ? paths : load->setup.location; /* of a loader that finds its own input */
    return paths ? arena_printf(arena, "LOAD %s%s", phrase_quoted(arena, str_of(paths)),
                                format_text(arena, load))
                 : "ONE ROW";
}

/* The row that a projection or an unnesting gives, in terms of the step before it. */
static const Phrase *generated(Describing *describing, const Node *node)
{
    Phraser *phraser = &describing->phraser;
    const View *input = input_view(describing, node, 0);
    View *view = &describing->views[node->id];
    if (input->is_inlined)
        view->flattened = input->flattened;
    if (node->kind == NODE_PROJECT)
        return phrase_of(phraser, node->expr, input->row);
    const Phrase *row = phrase_flatten(phraser, input->row, node->field, node->type);
    LIST_ADD(describing->arena, view->flattened, row->fields[node->field]->text);
    return row;
}

/* A field that only the planner knows has no name, and goes on being written as it was made. */
static const Phrase *row_after_foreach(Describing *describing, const Node *node, const Phrase *made,
                                       const Phrase *named)
{
    Phraser *phraser = &describing->phraser;
    if (!made->fields || node->alias)
        return named;
    const Phrase **fields = NEW_ARRAY(describing->arena, const Phrase *, node->type->field_count);
    for (size_t i = 0; i < node->type->field_count; i++) {
        const Phrase *field = made->fields[i];
        if (field && field->is_flattened)
            fields[i] = phrase_row(phraser, field->type, "*", "");
        else
            fields[i] =
                field && !node->type->fields[i].name ? field : phrase_field(phraser, named, i);
    }
    return phrase_tuple(phraser, node->type, fields);
}

static const char *describe_foreach(Describing *describing, Step *step, View *view)
{
    Arena *arena = describing->arena;
    const Phrase *made = generated(describing, step->node);
    const char *items = phrase_items(&describing->phraser, made);
    if (step->node->origin == RELATION_CUBE && view->flattened.count)
        return arena_printf(arena, "COPY EACH ROW OF %s FOR EACH GROUPING", input_name(step, 0));
    /* A FLATTEN multiplies the rows even if none of its fields is used. */
    for (size_t i = 0; i < view->flattened.count; i++)
        if (!strstr(items, view->flattened.items[i]))
            items = phrase_append(arena, strcmp(items, "()") != 0 ? items : NULL, ", ",
                                  view->flattened.items[i]);
    view->row = row_after_foreach(describing, step->node, made, view->row);
    return arena_printf(arena, "FOREACH %s GENERATE %s", input_name(step, 0), items);
}

static const char *describe_join(Describing *describing, Step *step, View *view)
{
    const Node *join = step->node;
    const Phrase *sides[2];
    for (size_t i = 0; i < 2; i++) {
        const View *side = input_view(describing, join, i);
        sides[i] = side->row->fields
                       ? side->row
                       : phrase_row(&describing->phraser, side->row->type,
                                    arena_printf(describing->arena, "%s::*", side->called),
                                    arena_printf(describing->arena, "%s::", side->called));
    }
    view->row = phrase_tuple(&describing->phraser, join->type, sides);
    remark(describing, step, "holds %s in a table", input_name(step, join->build_input));
    return arena_printf(describing->arena, "%s %s", step->inputs.items[0].key ? "JOIN" : "CROSS",
                        input_list(describing, step));
}

static const char *describe_distinct(Describing *describing, Step *step, View *view)
{
    const Node *node = step->node;
    const Phrase *key = phrase_of(&describing->phraser, node->inputs.items[0].keys,
                                  input_view(describing, node, 0)->row);
    view->row = phrase_tuple(&describing->phraser, node->type, &key);
    step->combiner = "drops repeated rows";
    return arena_printf(describing->arena, "DISTINCT %s",
                        node->origin == RELATION_DISTINCT ? input_name(step, 0)
                                                          : input_list(describing, step));
}

static void describe_aggregations(Describing *describing, Step *step, View *view)
{
    const Node *node = step->node;
    const Phrase **fields = NEW_ARRAY(describing->arena, const Phrase *, node->type->field_count);
    fields[0] = phrase_field(&describing->phraser, view->row, 0);
    for (size_t i = 0; i < node->aggregations.count; i++) {
        const Aggregation *aggregation = &node->aggregations.items[i];
        const View *input = input_view(describing, node, aggregation->input);
        fields[1 + i] =
            phrase_aggregation(&describing->phraser, aggregation, input->called, input->row);
        if (!node->demand || demand_field(node->demand, 1 + i))
            step->combiner =
                phrase_append(describing->arena, step->combiner, ", ", fields[1 + i]->text);
    }
    view->row = phrase_tuple(&describing->phraser, node->type, fields);
    remark(describing, step, step->combiner ? "builds no bags, only %s" : "builds no bags",
           step->combiner);
    step->combiner = step->combiner ? step->combiner : "drops repeated keys";
}

/* The bags of a SELECT have no names, and their tuples may be the pairs of a join. */
static void name_bags(Describing *describing, const Node *group, View *view)
{
    const Phrase **fields = NEW_ARRAY(describing->arena, const Phrase *, group->type->field_count);
    fields[0] = phrase_field(&describing->phraser, view->row, 0);
    for (size_t i = 0; i < group->inputs.count; i++) {
        const View *input = input_view(describing, group, i);
        Phrase bag = {input->called, group->type->fields[1 + i].type, .element = input->row};
        fields[1 + i] = CLONE(describing->arena, &bag);
    }
    view->row = phrase_tuple(&describing->phraser, group->type, fields);
}

static const char *describe_group(Describing *describing, Step *step, View *view)
{
    if (step->node->kind == NODE_AGGREGATE)
        describe_aggregations(describing, step, view);
    else if (step->node->origin == RELATION_SELECT)
        name_bags(describing, step->node, view);
    return arena_printf(describing->arena, "%sGROUP %s", step->node->inputs.count > 1 ? "CO" : "",
                        input_list(describing, step));
}

/* ORDER, RANK and buffers. */
static const char *describe_holder(Describing *describing, Step *step, View *view)
{
    const Node *node = step->node;
    const Phrase *row = input_view(describing, node, 0)->row;
    if (node->kind == NODE_SORT)
        step->inputs.items[0].key = phrase_order(&describing->phraser, node->order, row);
    else if (!node->numbering)
        remark(describing, step, "%s", "until another branch has ended");
    if (node->numbering)
        view->row =
            phrase_tuple(&describing->phraser, node->type,
                         (const Phrase *[]){phrase_field(&describing->phraser, view->row, 0), row});
    return arena_printf(describing->arena, "%s %s%s",
                        node->numbering           ? "RANK"
                        : node->kind == NODE_SORT ? "ORDER"
                                                  : "HOLD",
                        input_list(describing, step),
                        node->numbering == NUMBER_DENSE_RANKS ? " DENSE" : "");
}

/* Sets the view's row, unless its type names the fields or it is that of the input. */
static const char *describe(Describing *describing, Step *step, View *view)
{
    Arena *arena = describing->arena;
    Phraser *phraser = &describing->phraser;
    const Node *node = step->node;
    const char *input = node->inputs.count ? input_name(step, 0) : NULL,
               *key = input ? step->inputs.items[0].key : NULL;
    const Phrase *row = input ? input_view(describing, node, 0)->row : view->row;
    switch (node->kind) {
    case NODE_LOAD: return describe_load(describing, step, row);
    case NODE_PROJECT:
    case NODE_UNNEST: return describe_foreach(describing, step, view);
    case NODE_FILTER:
        return arena_printf(arena, "FILTER %s BY %s", input,
                            phrase_of(phraser, node->expr, row)->text);
    case NODE_UNION: return arena_printf(arena, "UNION %s", input_list(describing, step));
    case NODE_LIMIT:
        return arena_printf(arena, "LIMIT %s %s", input, phrase_count(phraser, node->expr, row));
    case NODE_TOP:
        return arena_printf(arena, "TOP %zu OF %s BY %s%s%s", node->limit, input,
                            phrase_order(phraser, node->order, row), key ? " FOR EACH " : "",
                            key ? key : "");
    case NODE_STREAM:
        return arena_printf(arena, "STREAM %s THROUGH `%s`", input, node->command->text);
    case NODE_SIEVE: return arena_printf(arena, "SIEVE %s", input_list(describing, step));
    case NODE_JOIN: return describe_join(describing, step, view);
    case NODE_GROUP:
    case NODE_AGGREGATE:
        return node->type->fields[0].name ? describe_group(describing, step, view)
                                          : describe_distinct(describing, step, view);
    case NODE_SORT:
    case NODE_BUFFER: return describe_holder(describing, step, view);
    case NODE_SCALAR: return arena_printf(arena, "USE %s AS A SCALAR", input);
    case NODE_STORE:
        return node->setup.target
                   ? arena_printf(arena, "STORE %s INTO %s%s", input,
                                  phrase_quoted(arena, str_of(path_shown(node->setup.target))),
                                  format_text(arena, node))
                   : arena_printf(arena, "DUMP %s", input);
    case NODE_KEEP: return arena_printf(arena, "KEEP %s FOR LATER RUNS", input);
    case NODE_KEPT: return node->kept ? "ROWS KEPT FROM AN EARLIER RUN" : "ONE ROW";
    case NODE_INVALID: break;
    }
    return "INVALID";
}

static const Type *named_type(Describing *describing, const Type *type, const Phrase *row)
{
    if (!row->fields)
        return type;
    Field *fields = NEW_ARRAY(describing->arena, Field, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = (Field){phrase_field(&describing->phraser, row, i)->text, type->fields[i].type};
    return type_tuple(describing->arena, fields, type->field_count);
}

static void add_step(Describing *describing, const Node *node, View *view)
{
    Arena *arena = describing->arena;
    Step *step = CLONE(arena, (&(Step){node, node, describing->steps.list.count}));
    if (node->consumers.count)
        step->name = unique_name(describing, view);
    view->called = view->called ? view->called : step->name;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Expr *keys = node->inputs.items[i].keys;
        StepInput input = {describing->steps.by_node[node->inputs.items[i].node->id]};
        if (keys && keys->arg_count)
            input.key =
                phrase_keys(&describing->phraser, keys, input_view(describing, node, i)->row);
        LIST_ADD(arena, step->inputs, input);
    }
    for (size_t i = 0; i < node->scalars.count; i++)
        LIST_ADD(arena, step->inputs,
                 (StepInput){describing->steps.by_node[node->scalars.items[i]->id]});
    step->text = describe(describing, step, view);
    step->type = named_type(describing, node->type, view->row);
    if (node->kind == NODE_AGGREGATE && node->order_is_free)
        remark(describing, step, "%s", "gives its rows in any order");
    if (node->setup.passes_lines)
        remark(describing, step, "%s", "passes its lines on without cutting them into fields");
    LIST_ADD(arena, describing->steps.list, step);
    describing->steps.by_node[node->id] = step;
}

static void add_node(Describing *describing, const Node *node)
{
    View *view = &describing->views[node->id];
    const View *input = node->inputs.count ? input_view(describing, node, 0) : NULL;
    bool keeps_row =
        input &&
        (is_identity(node) || (node->type == node_input(node)->type && node->kind != NODE_PROJECT));
    describing->phraser.visit_count = 0;
    view->row = keeps_row ? input->row : phrase_row(&describing->phraser, node->type, "*", "");
    view->called = node->alias || !keeps_row ? node->alias : input->called;
    if (!node->origin && keeps_row && !view->alias) /* The optimizer put it there. */
        view->family = input->family;
    if (!view->is_inlined && !is_hidden(node)) {
        add_step(describing, node, view);
        return;
    }
    Step *step = describing->steps.by_node[node->id] =
        describing->steps.by_node[node_input(node)->id];
    view->called = view->called ? view->called : step->name;
    if (view->is_inlined) {
        view->row = generated(describing, node);
    } else if (!is_identity(node)) {
        step->result = node;
        step->type = node->type;
    }
}

Steps steps_of(const RunPlan *plan)
{
    Arena *arena = plan->graph.arena;
    size_t id_count = plan->graph.nodes.count;
    Describing describing = {arena,
                             {arena, &plan->graph},
                             NEW_ZEROS(arena, View, id_count),
                             {.by_node = NEW_ZEROS(arena, Step *, id_count)}};
    for (size_t i = plan->nodes.count; i--;)
        view_from_consumers(&describing, plan->nodes.items[i]);
    for (size_t i = 0; i < plan->nodes.count; i++)
        add_node(&describing, plan->nodes.items[i]);
    Steps *steps = &describing.steps;
    steps->doing = NEW_ZEROS(arena, Step *, id_count);
    for (size_t i = plan->nodes.count; i--;) {
        const Node *node = plan->nodes.items[i];
        steps->doing[node->id] = describing.views[node->id].is_inlined
                                     ? steps->doing[node->consumers.items[0].node->id]
                                     : steps->by_node[node->id];
    }
    tdestroy(describing.uses, leave_use);
    return describing.steps;
}

const char *step_statement(Arena *arena, const Step *step)
{
    char *text = arena_printf(arena, "%s%s%s", step->name ? step->name : "",
                              step->name ? " = " : "", step->text);
    secrets_mask(text, strlen(text)); /* An option or a command may hold a URL. */
    return text;
}
