/* A condition is followed back to the field of an input that it mainly depends on, and that field
 * gets a value near the constant that it is compared with. Arithmetic and functions on the way are
 * not inverted: the attempts try several distances instead. */
#include "inspect/invent.h"

#include "data/cast.h"
#include "data/value.h"

#include <math.h>

enum { MOST_PATH = 8, MOST_COPIES = 200 };

static Value text_value(Arena *arena, const char *text)
{
    return value_text(KIND_CHARARRAY, str_copy(arena, str_of(text)));
}

/* Null if it cannot be cast. */
static Value converted(Arena *arena, const Settings *settings, Value value, const Type *type)
{
    Error error;
    Context context = {arena, arena, &error, settings};
    if (type->kind == KIND_ANY)
        return value;
    Vector *vector = cast_vector(&context, vector_of_values(arena, type_of(KIND_ANY), &value, 1),
                                 type->kind == KIND_BYTES ? type_of(KIND_CHARARRAY) : type);
    value = vector ? vector_value(arena, vector, 0) : (Value){0};
    value.kind = value.kind && type->kind == KIND_BYTES ? KIND_BYTES : value.kind;
    return value;
}

static Value plain_value(Arena *arena, const Type *type, const char *name)
{
    Settings settings = {0};
    switch (type->kind) {
    case KIND_BOOLEAN: return (Value){KIND_BOOLEAN, .boolean = true};
    case KIND_DATETIME: return (Value){KIND_DATETIME};
    case KIND_CHARARRAY: return text_value(arena, name ? name : "text");
    case KIND_MAP: return value_list(KIND_MAP, NEW(arena, Value), 0);
    case KIND_TUPLE:
    case KIND_OPEN_TUPLE: return invent_row(arena, type, 1);
    case KIND_BAG: {
        Value tuple = invent_row(arena, type->element, 1);
        return value_list(KIND_BAG, CLONE(arena, &tuple), 1);
    }
    default: return converted(arena, &settings, (Value){KIND_INT, .int32 = 1}, type);
    }
}

Value invent_row(Arena *arena, const Type *type, size_t width)
{
    width = type->kind == KIND_TUPLE ? type->field_count : width;
    Value *fields = NEW_ARRAY(arena, Value, width);
    for (size_t i = 0; i < width; i++)
        fields[i] = plain_value(arena, type_field(type, i),
                                type->kind == KIND_TUPLE ? type->fields[i].name : NULL);
    return value_list(KIND_TUPLE, fields, width);
}

/* ---- From an expression to a field of an input ---- */

/* A part of a value: fields within fields, the last first, and then perhaps a key of a map. The
 * fields of a bag are those of its first tuple. */
typedef struct {
    size_t fields[MOST_PATH];
    size_t depth;
    const Vector *key;
} Path;

typedef struct {
    const Node *load; /* NULL if the value comes from none */
    Path path;
    bool is_count; /* the value grows with the number of rows */
} Target;

static bool path_enter(Path *path, size_t field)
{
    if (path->depth == MOST_PATH)
        return false;
    path->fields[path->depth++] = field;
    return true;
}

/* Turns the path in the expression's value into one in its row. */
static bool follow_expr(const Expr *expr, Target *target)
{
    Path *path = &target->path;
    if (!(expr->flags & EXPR_USES_ROW))
        return false;
    switch (expr->kind) {
    case EXPR_ROW: return true;
    case EXPR_FIELD: return path_enter(path, expr->index) && follow_expr(expr->args[0], target);
    case EXPR_TUPLE: {
        size_t field = path->depth ? path->fields[--path->depth] : 0;
        return field < expr->arg_count && follow_expr(expr->args[field], target);
    }
    case EXPR_LOOKUP: path->key = expr->constant; break;
    case EXPR_AGGREGATE:
        target->is_count |= expr->type->kind == KIND_LONG;
        path->depth = 0;
        return (follow_expr(expr->body, target) || path_enter(path, 0)) &&
               follow_expr(expr->args[0], target);
    case EXPR_BAG_MAP:
        if (!follow_expr(expr->body, target))
            return false;
        break;
    case EXPR_CALL: path->depth = 0; break;
    default: break;
    }
    size_t first = 0;
    while (!(expr->args[first]->flags & EXPR_USES_ROW))
        first++;
    return follow_expr(expr->args[first], target);
}

/* The input of the node that the path in its rows comes from, with the path changed to suit. */
static const Node *follow_node(const Node *node, Target *target)
{
    Path *path = &target->path;
    if (node->kind == NODE_PROJECT)
        return follow_expr(node->expr, target) ? node_input(node) : NULL;
    if (node->kind != NODE_JOIN && !node->numbering &&
        !(node->inputs.count && node->inputs.items[0].keys))
        return node->inputs.count ? node_input(node) : NULL;
    if (!path->depth)
        return NULL;
    size_t field = path->fields[--path->depth];
    if (node->kind == NODE_JOIN)
        return node->inputs.items[field].node;
    if (field)
        return node->inputs.items[field - 1].node;
    const Expr *keys = node->inputs.items[0].keys;
    return keys && follow_expr(node->compound_key ? keys : keys->args[0], target) ? node_input(node)
                                                                                  : NULL;
}

static Target target_of(const Invention *invention, const Expr *expr, const Node *node)
{
    Target target = {0};
    node = follow_expr(expr, &target) ? node : NULL;
    while (node && node->kind != NODE_LOAD)
        node = follow_node(node, &target);
    target.load =
        node && target.path.depth && invention->witnesses[node->id].row.kind ? node : NULL;
    return target;
}

/* ---- Reading and writing the field ---- */

static bool is_key(Value key, const Path *path) { return str_equal(key.text, path->key->texts[0]); }

static Value value_at(const Invention *invention, Target target)
{
    Value value = target.load ? invention->witnesses[target.load->id].row : (Value){0};
    for (size_t i = target.path.depth; i--;) {
        value = value.kind == KIND_BAG && value.count ? value.items[0] : value;
        size_t field = target.path.fields[i];
        value = value.kind == KIND_TUPLE && field < value.count ? value.items[field] : (Value){0};
    }
    for (size_t i = 0; target.path.key && value.kind == KIND_MAP && i < value.count; i += 2)
        if (is_key(value.items[i], &target.path))
            return value.items[i + 1];
    return target.path.key ? (Value){0} : value;
}

static Value with_entry(const Invention *invention, Value map, const Type *type, Path path,
                        Value part)
{
    Arena *arena = invention->arena;
    Values items = {0};
    for (size_t i = 0; map.kind == KIND_MAP && i < map.count; i++)
        if (!is_key(map.items[i & ~(size_t)1], &path))
            LIST_ADD(arena, items, map.items[i]);
    LIST_ADD(arena, items, value_text(KIND_CHARARRAY, path.key->texts[0]));
    LIST_ADD(arena, items, converted(arena, invention->settings, part, type->element));
    return value_list(KIND_MAP, items.items, items.count);
}

static Value with_part(const Invention *invention, Value whole, const Type *type, Path path,
                       Value part)
{
    Arena *arena = invention->arena;
    if (!path.depth && !path.key)
        return converted(arena, invention->settings, part, type);
    if (!path.depth && type->kind == KIND_MAP)
        return with_entry(invention, whole, type, path, part);
    if (path.depth && type->kind == KIND_BAG) {
        Value tuple = with_part(invention, whole.kind && whole.count ? whole.items[0] : (Value){0},
                                type->element, path, part);
        return value_list(KIND_BAG, CLONE(arena, &tuple), 1);
    }
    if (!path.depth || !kind_is_tuple(type->kind))
        return whole;
    size_t field = path.fields[--path.depth], had = whole.kind ? whole.count : 0,
           count = MAX(MAX(had, field + 1), type->field_count);
    Value *fields = NEW_ZEROS(arena, Value, count);
    for (size_t i = 0; i < had; i++)
        fields[i] = whole.items[i];
    fields[field] = with_part(invention, fields[field], type_field(type, field), path, part);
    return value_list(KIND_TUPLE, fields, count);
}

static void assign(Invention *invention, Target target, Value value)
{
    if (!target.load)
        return;
    Witness *witness = &invention->witnesses[target.load->id];
    witness->row = with_part(invention, witness->row, target.load->type, target.path, value);
    witness->is_changed = true;
    LIST_ADD(invention->arena, witness->pinned, target.path.fields[target.path.depth - 1]);
}

/* How much would be lost by changing the field. */
static int firmness(const Invention *invention, Target target)
{
    if (!target.load)
        return 3;
    const Witness *witness = &invention->witnesses[target.load->id];
    for (size_t i = 0; i < witness->pinned.count; i++)
        if (witness->pinned.items[i] == target.path.fields[target.path.depth - 1])
            return 2;
    return !witness->is_changed;
}

/* ---- Conditions ---- */

static double number_of(const Invention *invention, Value value)
{
    value = converted(invention->arena, invention->settings, value, type_of(KIND_DOUBLE));
    return value.kind ? value.float64 : 0;
}

/* A value above `value` if `sign` is 1, and below it if it is -1. */
static Value moved(const Invention *invention, Value value, int sign)
{
    static const double distances[INVENT_ATTEMPTS / 2] = {1, 0.01, 2, 100, 1e6, -1e6};
    double distance = sign * distances[invention->attempt / 2];
    if (value.kind == KIND_BOOLEAN) {
        value.boolean = !value.boolean;
    } else if (value.kind == KIND_DATETIME) {
        value.datetime.millis += (int64_t)sign * MILLIS_PER_DAY;
    } else if (kind_is_text(value.kind)) {
        value.text.size -= sign < 0 && value.text.size;
        value =
            text_value(invention->arena, arena_printf(invention->arena, "%.*s%s",
                                                      STR_ARGS(value.text), sign > 0 ? "x" : ""));
    } else {
        double number = number_of(invention, value) + distance;
        value = number == floor(number) && fabs(number) < 1e18
                    ? (Value){KIND_LONG, .int64 = (int64_t)number}
                    : (Value){KIND_DOUBLE, .float64 = number};
    }
    return value;
}

static Value known_value(const Invention *invention, const Expr *expr, const Node *node)
{
    return expr->kind == EXPR_CONSTANT ? vector_value(invention->arena, expr->constant, 0)
                                       : value_at(invention, target_of(invention, expr, node));
}

static void solve_comparison(Invention *invention, const Expr *test, const Node *node, bool holds)
{
    Target sides[] = {target_of(invention, test->args[0], node),
                      target_of(invention, test->args[1], node)};
    size_t loose = firmness(invention, sides[1]) < firmness(invention, sides[0]);
    Value other = known_value(invention, test->args[!loose], node);
    if (other.kind == KIND_BYTES && kind_is_number(test->args[0]->type->kind))
        other = (Value){KIND_DOUBLE, .float64 = number_of(invention, other)};
    Operation operation = test->operation;
    bool is_order = operation >= OPERATION_LESS,
         wants_more = ((operation >= OPERATION_GREATER) == holds) != loose;
    if (sides[loose].is_count && (wants_more || !is_order) && invention->attempt < 4) {
        double count = number_of(invention, other) + (operation == OPERATION_GREATER);
        invention->copies = count > 1 ? (size_t)MIN(count, MOST_COPIES) : 1;
        return;
    }
    bool wants_equal = !is_order && (operation == OPERATION_EQUAL) == holds;
    assign(invention, sides[loose],
           wants_equal && other.kind ? other
                                     : moved(invention, other, wants_more || !is_order ? 1 : -1));
}

/* A text that the first alternative of a simple regular expression matches. */
static Value matching_text(Arena *arena, Str pattern)
{
    Buffer text = {0};
    for (const char *c = pattern.data, *end = str_end(pattern); c < end && *c != '|'; c++) {
        const char *close = memchr(c, *c == '[' ? ']' : '}', (size_t)(end - c));
        if (*c == '\\' && ++c < end) {
            buffer_add_byte(&text, *c == 'd' ? '1' : *c == 's' ? ' ' : *c);
        } else if (*c == '[' && close) {
            buffer_add_byte(&text, c[1] == '^' ? '_' : c[1] == '\\' ? '1' : c[1]);
            c = close;
        } else if (*c == '{' && close && text.size) {
            for (int count = c[1] - '0'; count > 1; count--)
                buffer_add_byte(&text, text.data[text.size - 1]);
            c = close;
        } else if (*c == '*' || *c == '?') {
            text.size -= text.size && c[-1] != ')';
        } else if (!strchr("^$()+", *c)) {
            buffer_add_byte(&text, *c == '.' ? 'x' : *c);
        }
    }
    return value_text(KIND_CHARARRAY, buffer_finish(&text, arena));
}

/* Such as MATCHES or STARTSWITH: a field and a constant. */
static void solve_call(Invention *invention, const Expr *call, const Node *node, bool holds)
{
    Value value = {KIND_BOOLEAN, .boolean = holds};
    if (call->kind == EXPR_CALL && call->arg_count > 1) {
        value = holds ? known_value(invention, call->args[1], node)
                      : text_value(invention->arena, invention->attempt < 2 ? "other" : "0");
        if (holds && kind_is_text(value.kind) &&
            strcmp(call->function->function->name, "MATCHES") == 0)
            value = matching_text(invention->arena, value.text);
    }
    assign(invention, target_of(invention, call, node), value);
}

static void solve(Invention *invention, const Expr *test, const Node *node, bool holds)
{
    switch (test->kind) {
    case EXPR_NOT: solve(invention, test->args[0], node, !holds); break;
    case EXPR_AND:
    case EXPR_OR:
        for (size_t i = 0; i < test->arg_count; i++)
            if ((test->kind == EXPR_AND) == holds || i == invention->attempt / 2 % test->arg_count)
                solve(invention, test->args[i], node, holds);
        break;
    case EXPR_IS_NULL: {
        Target target = target_of(invention, test->args[0], node);
        if (holds || !value_at(invention, target).kind)
            assign(invention, target, holds ? (Value){0} : (Value){KIND_INT, .int32 = 1});
        break;
    }
    case EXPR_COMPARE: solve_comparison(invention, test, node, holds); break;
    case EXPR_AGGREGATE: /* IsEmpty: a key that the other inputs lack. */
        if (holds && node->kind == NODE_GROUP) {
            size_t empty = test->args[0]->kind == EXPR_FIELD ? test->args[0]->index : 0;
            const NodeInput *full = &node->inputs.items[empty == 1 && node->inputs.count > 1];
            Target key = target_of(invention, full->keys->args[0], full->node);
            assign(invention, key, moved(invention, value_at(invention, key), 1));
        }
        break;
    default: solve_call(invention, test, node, holds);
    }
}

/* Gives every input the key that is firmest. */
static void match_keys(Invention *invention, const Node *node)
{
    const NodeInput *inputs = node->inputs.items;
    Target *keys = NEW_ARRAY(invention->arena, Target, node->inputs.count);
    for (size_t part = 0; part < inputs[0].keys->arg_count; part++) {
        size_t firmest = 0;
        for (size_t i = 0; i < node->inputs.count; i++) {
            keys[i] = target_of(invention, inputs[i].keys->args[part], inputs[i].node);
            firmest =
                firmness(invention, keys[i]) > firmness(invention, keys[firmest]) ? i : firmest;
        }
        Value key = known_value(invention, inputs[firmest].keys->args[part], inputs[firmest].node);
        for (size_t i = 0; i < node->inputs.count; i++)
            if (i != firmest || !key.kind)
                assign(invention, keys[i], key.kind ? key : (Value){KIND_INT, .int32 = 1});
    }
}

void invent(Invention *invention, const Nodes *nodes, bool keeps)
{
    /* The even attempts change as little as they can: they trust the steps before the last. */
    size_t last = nodes->count - 1, first = invention->attempt % 2 ? 0 : last;
    for (size_t i = first; i <= last; i++)
        if (nodes->items[i]->kind == NODE_FILTER)
            solve(invention, nodes->items[i]->expr, node_input(nodes->items[i]), keeps || i < last);
    for (size_t i = first; i <= last; i++)
        if (nodes->items[i]->inputs.count > 1 && nodes->items[i]->inputs.items[0].keys)
            match_keys(invention, nodes->items[i]);
}
