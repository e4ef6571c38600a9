#include "inspect/phrase.h"

#include "data/print.h"

/* Shared parts are written out at each use, so a short script can have a vast expression. */
enum { MOST_VISITS = 20000, LONGEST_LIST = 2000, LONGEST_CONSTANT = 200 };

static const Phrase *phrase_new(Phraser *phraser, const Type *type, Binds binds, const char *text)
{
    if (strlen(text) > 2 * (size_t)LONGEST_LIST)
        text = arena_printf(phraser->arena, "%.*s...", 2 * LONGEST_LIST - 3, text);
    return CLONE(phraser->arena, (&(Phrase){text, type, binds}));
}

const char *phrase_append(Arena *arena, const char *list, const char *separator, const char *item)
{
    if (list && strlen(list) > LONGEST_LIST)
        return str_ends_with(str_of(list), "...") ? list
                                                  : arena_printf(arena, "%s%s...", list, separator);
    return list ? arena_printf(arena, "%s%s%s", list, separator, item) : item;
}

const char *phrase_quoted(Arena *arena, Str text)
{
    Buffer out = {0};
    buffer_add_byte(&out, '\'');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\'' || text.data[i] == '\\')
            buffer_add_byte(&out, '\\');
        if (text.data[i])
            buffer_add_byte(&out, text.data[i]);
        else
            buffer_add_text(&out, "\\x00");
    }
    buffer_add_byte(&out, '\'');
    return buffer_finish(&out, arena).data;
}

/* Without the package of a Java class. */
static const char *function_name(const BoundFunction *function)
{
    const char *name = function->function->name, *last = strrchr(name, '.');
    return last != strchr(name, '.') ? last + 1 : name;
}

/* ---- Tuples ---- */

static const char *operand(Phraser *phraser, const Phrase *phrase, Binds loosest)
{
    return phrase->binds > loosest ? arena_printf(phraser->arena, "(%s)", phrase->text)
                                   : phrase->text;
}

static const char *field_name(Arena *arena, const Type *tuple, size_t index)
{
    const char *name = index < tuple->field_count ? tuple->fields[index].name : NULL;
    if (name && str_starts_with(str_of(name), "null::"))
        return name + strlen("null::");
    return name ? name : arena_printf(arena, "$%zu", index);
}

const Phrase *phrase_row(Phraser *phraser, const Type *type, const char *text, const char *prefix)
{
    return CLONE(phraser->arena, (&(Phrase){text, type, .prefix = prefix}));
}

const Phrase *phrase_tuple(Phraser *phraser, const Type *type, const Phrase *const *fields)
{
    Arena *arena = phraser->arena;
    const char *list = NULL;
    for (size_t i = 0; i < type->field_count; i++)
        list = fields[i] ? phrase_append(arena, list, ", ", fields[i]->text) : list;
    Phrase tuple = {arena_printf(arena, "(%s)", list ? list : ""), type,
                    .fields = arena_copy(arena, fields, type->field_count * sizeof *fields)};
    return CLONE(arena, &tuple);
}

const Phrase *phrase_field(Phraser *phraser, const Phrase *tuple, size_t index)
{
    Arena *arena = phraser->arena;
    if (tuple->fields && index < tuple->type->field_count && tuple->fields[index])
        return tuple->fields[index];
    const char *name = field_name(arena, tuple->type, index);
    Phrase field = {tuple->prefix
                        ? arena_printf(arena, "%s%s", tuple->prefix, name)
                        : arena_printf(arena, "%s.%s", operand(phraser, tuple, BINDS_ATOM), name),
                    type_field(tuple->type, index), .parent = tuple, .index = index};
    return CLONE(arena, &field);
}

const Phrase *phrase_flatten(Phraser *phraser, const Phrase *row, size_t index, const Type *type)
{
    Arena *arena = phraser->arena;
    const Phrase **fields = NEW_ARRAY(arena, const Phrase *, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = row->fields && i != index ? row->fields[i] : phrase_field(phraser, row, i);
    Phrase flattened = {arena_printf(arena, "FLATTEN(%s)", fields[index]->text),
                        type->fields[index].type, .is_flattened = true};
    fields[index] = CLONE(arena, &flattened);
    return phrase_tuple(phraser, type, fields);
}

/* The name without what FLATTEN, JOIN or a dot put in front of it. */
static const char *last_name(const char *name)
{
    const char *start = name + strlen(name);
    while (start > name && start[-1] != ':' && start[-1] != '.')
        start--;
    return start;
}

static bool is_renamed(const Phrase *field, const char *name)
{
    return name && !field->is_flattened &&
           (field->binds != BINDS_ATOM || strcmp(last_name(name), last_name(field->text)) != 0);
}

/* How many fields from `first` on are all those of one FLATTEN; or else 0. */
static size_t flattened_run(const Phrase *tuple, size_t first)
{
    const Phrase *parent = tuple->fields[first]->parent;
    size_t count = parent && parent->is_flattened ? parent->type->field_count : 0;
    for (size_t i = 0; i < count; i++) {
        const Phrase *field =
            first + i < tuple->type->field_count ? tuple->fields[first + i] : NULL;
        if (!field || field->parent != parent || field->index != i)
            return 0;
    }
    return count;
}

const char *phrase_items(Phraser *phraser, const Phrase *tuple)
{
    Arena *arena = phraser->arena;
    if (!tuple->fields)
        return tuple->text;
    const char *list = NULL;
    for (size_t i = 0, count; i < tuple->type->field_count; i += MAX(count, 1)) {
        const Phrase *field = tuple->fields[i];
        count = field ? flattened_run(tuple, i) : 0;
        if (!field)
            continue;
        const char *item = count ? field->parent->text : field->text, *names = NULL;
        bool renames = false;
        for (size_t j = i; j < i + MAX(count, 1); j++) {
            renames |= is_renamed(tuple->fields[j], tuple->type->fields[j].name);
            names = phrase_append(arena, names, ", ", field_name(arena, tuple->type, j));
        }
        if (renames)
            item = arena_printf(arena, count > 1 ? "%s AS (%s)" : "%s AS %s", item, names);
        list = phrase_append(arena, list, ", ", item);
    }
    return list ? list : "()";
}

const char *phrase_keys(Phraser *phraser, const Expr *keys, const Phrase *row)
{
    return phrase_of(phraser, keys->arg_count == 1 ? keys->args[0] : keys, row)->text;
}

const char *phrase_order(Phraser *phraser, Ordering order, const Phrase *row)
{
    const char *list = NULL;
    for (size_t i = 0; i < order.keys->arg_count; i++)
        list = phrase_append(phraser->arena, list, ", ",
                             arena_printf(phraser->arena, "%s%s",
                                          phrase_of(phraser, order.keys->args[i], row)->text,
                                          order.descending[i] ? " DESC" : ""));
    return list ? list : "()";
}

const char *phrase_count(Phraser *phraser, const Expr *count, const Phrase *row)
{
    return count->kind == EXPR_CONSTANT && count->constant->valid[0]
               ? arena_printf(phraser->arena, "%lld", (long long)count->constant->longs[0])
               : phrase_of(phraser, count, row)->text;
}

/* ---- Expressions ---- */

static const char *constant_text(Arena *arena, const Vector *constant)
{
    static const char *const suffixes[KIND_COUNT] = {
        [KIND_LONG] = "L", [KIND_FLOAT] = "F", [KIND_BIGINTEGER] = "BI", [KIND_BIGDECIMAL] = "BD"};
    if (!constant->valid[0])
        return "null";
    Str text = vector_text(arena, constant)->texts[0];
    if (text.size > LONGEST_CONSTANT)
        text = str_of(arena_printf(arena, "%.*s...", LONGEST_CONSTANT, text.data));
    if (kind_is_text(constant->kind))
        return phrase_quoted(arena, text);
    const char *suffix = suffixes[constant->kind];
    return arena_printf(arena, constant->kind == KIND_DATETIME ? "ToDate('%.*s')%s" : "%.*s%s",
                        STR_ARGS(text), suffix ? suffix : "");
}

static const char *argument(Phraser *phraser, const Expr *expr, size_t index, const Phrase *row,
                            Binds loosest)
{
    return operand(phraser, phrase_of(phraser, expr->args[index], row), loosest);
}

static const char *arguments(Phraser *phraser, const Expr *expr, const Phrase *row, size_t first,
                             const char *separator, Binds loosest)
{
    const char *list = NULL;
    for (size_t i = first; i < expr->arg_count; i++)
        list = phrase_append(phraser->arena, list, separator,
                             argument(phraser, expr, i, row, loosest));
    return list ? list : "";
}

static const Phrase *infix(Phraser *phraser, const Expr *expr, const Phrase *row,
                           const char *symbol, Binds binds)
{
    Binds left = binds == BINDS_COMPARISON ? binds - 1 : binds;
    const char *separator = arena_printf(phraser->arena, " %s ", symbol);
    return phrase_new(phraser, expr->type, binds,
                      arena_printf(phraser->arena, "%s%s%s", argument(phraser, expr, 0, row, left),
                                   separator,
                                   arguments(phraser, expr, row, 1, separator, binds - 1)));
}

static const Phrase *tuple_phrase(Phraser *phraser, const Expr *expr, const Phrase *row)
{
    const Phrase **fields = NEW_ARRAY(phraser->arena, const Phrase *, expr->arg_count);
    for (size_t i = 0; i < expr->arg_count; i++)
        fields[i] = expr->args[i] ? phrase_of(phraser, expr->args[i], row) : NULL;
    return phrase_tuple(phraser, expr->type, fields);
}

/* Casts that only change how a value is held are not the script's business. */
static const Phrase *cast_phrase(Phraser *phraser, const Expr *cast, const Phrase *row)
{
    const Phrase *value = phrase_of(phraser, cast->args[0], row);
    Kind to = cast->type->kind;
    if (to == KIND_OPEN_TUPLE && value->fields)
        return phrase_new(phraser, cast->type, BINDS_ATOM, phrase_items(phraser, value));
    if (to == KIND_ANY || (kind_is_complex(to) && kind_is_complex(cast->args[0]->type->kind)))
        return phrase_new(phraser, cast->type, value->binds, value->text);
    return phrase_new(phraser, cast->type, BINDS_UNARY,
                      arena_printf(phraser->arena, "(%s)%s", kind_name(to),
                                   operand(phraser, value, BINDS_UNARY)));
}

/* The tuples of a bag as the body of an operator sees them, and in `source` the bag that they are
 * made from: the steps of a nested FLATTEN or CROSS are seen through. */
static const Phrase *tuples_of(Phraser *phraser, const Expr *bag, const Phrase *row,
                               const char **source)
{
    Arena *arena = phraser->arena;
    if (bag->kind == EXPR_BAG_UNNEST) {
        const Expr *items = bag->args[0];
        const Phrase *before =
            items->kind == EXPR_BAG_MAP
                ? phrase_of(phraser, items->body, tuples_of(phraser, items->args[0], row, source))
                : tuples_of(phraser, items, row, source);
        return phrase_flatten(phraser, before, bag->index, bag->type->element);
    }
    const Phrase *whole = phrase_of(phraser, bag, row);
    *source = whole->text;
    if (bag->kind != EXPR_BAG_CROSS)
        return whole->element ? whole->element : phrase_row(phraser, bag->type->element, "*", "");
    const Phrase *sides[2];
    for (size_t i = 0; i < 2; i++) {
        const char *name = argument(phraser, bag, i, row, BINDS_ATOM);
        sides[i] = phrase_row(phraser, bag->args[i]->type->element, name,
                              strchr(name, '(') ? "" : arena_printf(arena, "%s::", name));
    }
    return phrase_tuple(phraser, bag->type->element, sides);
}

static bool only_picks_fields(const Expr *body)
{
    bool picks = body->kind == EXPR_TUPLE && body->arg_count;
    for (size_t i = 0; picks && i < body->arg_count; i++)
        picks = !body->args[i] ||
                (body->args[i]->kind == EXPR_FIELD && body->args[i]->args[0]->kind == EXPR_ROW);
    return picks;
}

static const char *bag_body_text(Phraser *phraser, const Expr *expr, const Phrase *row)
{
    Arena *arena = phraser->arena;
    const char *bag;
    const Phrase *tuple = tuples_of(phraser, expr->args[0], row, &bag);
    if (expr->kind == EXPR_BAG_ORDER)
        return arena_printf(arena, "(ORDER %s BY %s)", bag,
                            phrase_order(phraser, (Ordering){expr->body, expr->descending}, tuple));
    if (expr->kind == EXPR_BAG_FILTER)
        return arena_printf(arena, "(FILTER %s BY %s)", bag,
                            phrase_of(phraser, expr->body, tuple)->text);
    if (only_picks_fields(expr->body) && !tuple->fields)
        return arena_printf(arena, "%s.%s", bag, phrase_keys(phraser, expr->body, tuple));
    return arena_printf(arena, "(FOREACH %s GENERATE %s)", bag,
                        phrase_items(phraser, phrase_of(phraser, expr->body, tuple)));
}

static const Phrase *call_phrase(Phraser *phraser, const Expr *call, const Phrase *row)
{
    const char *name = function_name(call->function);
    if (strcmp(name, "MATCHES") == 0)
        return infix(phraser, call, row, name, BINDS_COMPARISON);
    if (strcmp(name, "FLATTEN") == 0) /* It only readies an untyped value for the unnesting. */
        return phrase_of(phraser, call->args[0], row);
    return phrase_new(phraser, call->type, BINDS_ATOM,
                      arena_printf(phraser->arena, "%s(%s)", name,
                                   arguments(phraser, call, row, 0, ", ", BINDS_OR)));
}

/* What the script gave the aggregate of each tuple; NULL if it gave the bag as it is. COUNT
 * receives only whether the first field is null. */
static const Expr *aggregated_part(const Aggregation *aggregation)
{
    const Expr *part = aggregation->args;
    if (part->kind == EXPR_ROW || (part->kind == EXPR_TUPLE && !part->arg_count))
        return NULL;
    if (part->kind != EXPR_TUPLE || part->arg_count > 1)
        return part;
    part = part->args[0];
    if (!(aggregation->function->function->flags & FUNCTION_TESTS_NULLS))
        return part;
    while (part->kind == EXPR_CAST || part->kind == EXPR_IS_NULL)
        part = part->args[0];
    return part->kind == EXPR_FIELD && !part->index && part->args[0]->kind == EXPR_ROW ? NULL
                                                                                       : part;
}

const Phrase *phrase_aggregation(Phraser *phraser, const Aggregation *aggregation, const char *bag,
                                 const Phrase *tuple)
{
    Arena *arena = phraser->arena;
    const Expr *part = aggregated_part(aggregation);
    const Phrase *dotted = tuple->fields ? tuple : phrase_row(phraser, tuple->type, bag, NULL);
    const char *text = part ? phrase_of(phraser, part, dotted)->text : bag;
    if (aggregation->filter)
        text = arena_printf(arena, "%s WHERE %s", text,
                            phrase_of(phraser, aggregation->filter, tuple)->text);
    return phrase_new(phraser, aggregation->function->result, BINDS_ATOM,
                      arena_printf(arena, "%s(%s)", function_name(aggregation->function), text));
}

const Phrase *phrase_of(Phraser *phraser, const Expr *expr, const Phrase *row)
{
    Arena *arena = phraser->arena;
    const char *text = "...";
    Binds binds = BINDS_ATOM;
    if (++phraser->visit_count > MOST_VISITS)
        return phrase_new(phraser, expr->type, binds, text);
    switch (expr->kind) {
    case EXPR_ROW: return row;
    case EXPR_FIELD:
        return phrase_field(phraser, phrase_of(phraser, expr->args[0], row), expr->index);
    case EXPR_TUPLE: return tuple_phrase(phraser, expr, row);
    case EXPR_CAST: return cast_phrase(phraser, expr, row);
    case EXPR_CALL: return call_phrase(phraser, expr, row);
    case EXPR_AGGREGATE: {
        const Phrase *tuple = tuples_of(phraser, expr->args[0], row, &text);
        return phrase_aggregation(phraser, &(Aggregation){.args = expr->body, expr->function}, text,
                                  tuple);
    }
    case EXPR_AND: return infix(phraser, expr, row, "AND", BINDS_AND);
    case EXPR_OR: return infix(phraser, expr, row, "OR", BINDS_OR);
    case EXPR_COMPARE:
    case EXPR_ARITHMETIC:
        return infix(phraser, expr, row, operation_symbols[expr->operation],
                     expr->kind == EXPR_COMPARE              ? BINDS_COMPARISON
                     : expr->operation <= OPERATION_SUBTRACT ? BINDS_SUM
                                                             : BINDS_PRODUCT);
    case EXPR_CONSTANT: text = constant_text(arena, expr->constant); break;
    case EXPR_SCALAR: {
        const Node *scalar = phraser->graph->nodes.items[expr->scalar];
        text = arena_printf(arena, "%s.%s", scalar->name,
                            field_name(arena, scalar->type, expr->index));
        break;
    }
    case EXPR_TAIL:
        text = arena_printf(
            arena, "%s..",
            phrase_field(phraser, phrase_of(phraser, expr->args[0], row), expr->index)->text);
        break;
    case EXPR_SPLICE: text = arguments(phraser, expr, row, 0, ", ", BINDS_OR); break;
    case EXPR_LOOKUP:
        text = arena_printf(arena, "%s#%s", argument(phraser, expr, 0, row, BINDS_ATOM),
                            constant_text(arena, expr->constant));
        break;
    case EXPR_NEGATE:
        binds = BINDS_UNARY;
        text = arena_printf(arena, "-%s", argument(phraser, expr, 0, row, BINDS_ATOM));
        break;
    case EXPR_NOT:
    case EXPR_IS_NULL: {
        bool negates = expr->kind == EXPR_NOT;
        const Expr *test = negates && expr->args[0]->kind == EXPR_IS_NULL ? expr->args[0] : expr;
        binds = test->kind == EXPR_NOT ? BINDS_NOT : BINDS_COMPARISON;
        text = arena_printf(arena,
                            test->kind == EXPR_NOT ? "NOT %s"
                            : negates              ? "%s IS NOT NULL"
                                                   : "%s IS NULL",
                            argument(phraser, test, 0, row, BINDS_SUM));
        break;
    }
    case EXPR_CHOOSE:
        text = arena_printf(arena, "(%s ? %s)", argument(phraser, expr, 0, row, BINDS_OR),
                            arguments(phraser, expr, row, 1, " : ", BINDS_OR));
        break;
    case EXPR_BAG_MAP:
    case EXPR_BAG_FILTER:
    case EXPR_BAG_ORDER: text = bag_body_text(phraser, expr, row); break;
    case EXPR_BAG_LIMIT:
        text = arena_printf(arena, "(LIMIT %s %s)", argument(phraser, expr, 0, row, BINDS_OR),
                            phrase_count(phraser, expr->args[1], row));
        break;
    case EXPR_BAG_UNNEST:
    case EXPR_BAG_DISTINCT:
    case EXPR_BAG_CROSS:
        text = arena_printf(arena, "(%s %s)",
                            expr->kind == EXPR_BAG_DISTINCT ? "DISTINCT"
                            : expr->kind == EXPR_BAG_CROSS  ? "CROSS"
                                                            : "FLATTEN",
                            arguments(phraser, expr, row, 0, ", ", BINDS_OR));
        break;
    }
    return phrase_new(phraser, expr->type, binds, text);
}
