/* Piggybank's Over: a value for each tuple of a bag, from its place and its neighbours. */
#include "functions/shapes.h"

#include "data/cast.h"
#include "data/key.h"
#include "data/nested.h"
#include "functions/window_frames.h"

#include <ctype.h>

/* Over(bag, function, before, after, more...) */
enum { ARG_FUNCTION = 1, ARG_BEFORE, ARG_AFTER, ARG_MORE };

// clang-format off
#define WINDOW_FUNCTIONS(X) \
    X(FIRST_VALUE, "first_value") X(LAST_VALUE, "last_value") X(LEAD, "lead") X(LAG, "lag") \
    X(ROW_NUMBER, "row_number") X(NTILE, "ntile") X(RANK, "rank") X(DENSE_RANK, "dense_rank") \
    X(PERCENT_RANK, "percent_rank") X(CUME_DIST, "cume_dist") \
    X(COUNT, "count") X(SUM, "sum") X(AVG, "avg") X(MIN, "min") X(MAX, "max")
// clang-format on
#define AS_CONSTANT(constant, name) OVER_##constant,
#define AS_NAME(constant, name) name,

/* In three runs: those that copy a value, those that number tuples, and aggregates. */
typedef enum { WINDOW_FUNCTIONS(AS_CONSTANT) } WindowFunction;
static const char *const window_names[] = {WINDOW_FUNCTIONS(AS_NAME)};

typedef struct {
    WindowFunction function;
    Frame frame;
    uint32_t amount;     /* the distance of lead and lag, or the number of tiles */
    LIST(size_t) ranked; /* the positions of the fields that ranks compare */
    const Type *input;   /* what the first field is cast to */
    BoundFunction aggregate;
} Window;

/* ---- Binding ---- */

/* Leaves `*value` alone if there is no such argument. */
static bool constant_whole(Binding *binding, size_t index, const char *what, int32_t least,
                           int32_t *value)
{
    if (index >= binding->arg_count)
        return true;
    const Value *constant = binding->args[index].constant;
    if (!constant || constant->kind != KIND_INT || constant->int32 < least)
        return error_set(binding->error, "the %s of Over must be a constant int of at least %d",
                         what, least);
    *value = constant->int32;
    return true;
}

static bool bind_frame(Binding *binding, Frame *frame)
{
    int32_t before = -1, after = 0;
    if (!constant_whole(binding, ARG_BEFORE, "number of rows before", -1, &before) ||
        !constant_whole(binding, ARG_AFTER, "number of rows after", -1, &after))
        return false;
    *frame = (Frame){before < 0 ? FRAME_UNBOUNDED : (uint32_t)before,
                     after < 0 ? FRAME_UNBOUNDED : (uint32_t)after};
    return true;
}

/* Reads `name` or `name(type)`. The kind is KIND_NULL if there is no type. */
static bool read_function(Binding *binding, WindowFunction *function, Kind *kind)
{
    const Value *constant = binding->args[ARG_FUNCTION].constant;
    if (!constant || !kind_is_text(constant->kind))
        return error_set(binding->error,
                         "the function of Over must be a constant, such as 'row_number'");
    const char *text = str_to_c(binding->arena, constant->text);
    Str name = {text, strcspn(text, "(")}, type = str_of(text + name.size);
    *kind = str_ends_with(type, ")") ? kind_named((Str){type.data + 1, type.size - 2}) : KIND_NULL;
    for (*function = 0; *function < LENGTH(window_names); ++*function)
        if (str_is_ignoring_case(name, window_names[*function]) &&
            (*function > OVER_COUNT ? *kind != KIND_NULL : !type.size))
            return true;
    error_set(binding->error, "Over has no function '%s'", text);
    return error_hint(
        binding->error,
        "It has count, sum(T), avg(T), min(T) and max(T) for a type T, row_number, first_value, "
        "last_value, lead, lag, rank, dense_rank, percent_rank, ntile and cume_dist.");
}

/* These return the type of the function's values, or NULL on failure. */
static const Type *bind_aggregate(Binding *binding, Window *window, Kind declared)
{
    Arena *arena = binding->arena;
    char *name = str_to_c(arena, str_of(window_names[window->function]));
    for (char *c = name; *c; c++)
        *c = (char)toupper(*c);
    /* A narrower type than the field's own would only lose digits. */
    if (declared != KIND_NULL &&
        !(kind_is_number(declared) && kind_is_number(window->input->kind) &&
          declared < window->input->kind)) {
        if (!cast_is_allowed(window->input, type_of(declared))) {
            error_set(binding->error, "Over cannot read %s as %s", type_text(arena, window->input),
                      kind_name(declared));
            return NULL;
        }
        window->input = type_of(declared);
    }
    Binding inner = {arena, binding->error, binding->settings,
                     .args = &(Argument){type_bag_of(arena, NULL, window->input)}, .arg_count = 1};
    if (!function_resolve(builtin_families, name, &inner))
        return NULL;
    window->input = inner.inputs->fields[0].type;
    window->aggregate = inner.bound;
    return inner.bound.result;
}

static const Type *bind_neighbour(Binding *binding, Window *window)
{
    int32_t distance = 1;
    if (window->function < OVER_LEAD)
        return window->input;
    if (!constant_whole(binding, ARG_MORE, "distance", 0, &distance))
        return NULL;
    window->amount = (uint32_t)distance;
    if (binding->arg_count > ARG_MORE + 1) {
        const Type **fallback = &binding->args[ARG_MORE + 1].type;
        const Type *shared = shared_type(window->input, *fallback);
        *fallback = window->input = shared ? shared : type_of(KIND_ANY);
    }
    return window->input;
}

static const Type *bind_numbering(Binding *binding, Window *window)
{
    const Type *tuple = binding->args[0].type->element;
    bool ranks = window->function >= OVER_RANK && window->function <= OVER_PERCENT_RANK;
    int32_t value = 0;
    if ((ranks || window->function == OVER_NTILE) && binding->arg_count <= ARG_MORE) {
        error_set(binding->error, "%s needs %s after the window, as in Over(bag, '%s', -1, -1, %d)",
                  window_names[window->function],
                  ranks ? "the positions of the ordering fields" : "the number of tiles",
                  window_names[window->function], ranks ? 0 : 4);
        return NULL;
    }
    if (window->function == OVER_NTILE &&
        !constant_whole(binding, ARG_MORE, "number of tiles", 1, &value))
        return NULL;
    window->amount = (uint32_t)value;
    for (size_t i = ARG_MORE; ranks && i < binding->arg_count; i++) {
        if (!constant_whole(binding, i, "field position", 0, &value))
            return NULL;
        if (tuple->kind == KIND_TUPLE && (size_t)value >= tuple->field_count) {
            error_set(binding->error, "Over has no field at position %d: the tuples have %zu",
                      value, tuple->field_count);
            return NULL;
        }
        LIST_ADD(binding->arena, window->ranked, (size_t)value);
    }
    return type_of(window->function >= OVER_PERCENT_RANK ? KIND_DOUBLE : KIND_INT);
}

/* DEFINE may give 'type', 'name:type', or 'true' for a name after the bag's field. */
static bool bind_result(Binding *binding, const Type *values)
{
    Arena *arena = binding->arena;
    const Type *tuple = binding->args[0].type->element;
    const char *option = binding->option_count ? binding->options[0] : "false",
               *colon = strchr(option, ':');
    Field field = {NULL, values->kind == KIND_BYTES ? values : type_of(KIND_ANY)};
    if (str_is_ignoring_case(str_of(option), "true")) {
        const char *name = tuple->field_count ? tuple->fields[0].name : NULL;
        field = (Field){name ? arena_printf(arena, "%s_over", name) : "result", values};
    } else if (!str_is_ignoring_case(str_of(option), "false")) {
        Kind kind = kind_named(str_trim(str_of(colon ? colon + 1 : option)));
        if (kind == KIND_NULL)
            return error_set(binding->error,
                             "the option of Over must be 'type', 'name:type' or 'true', not '%s'",
                             option);
        field.name = colon ? str_to_c(arena, str_trim(str_between(option, colon))) : "result";
        if (kind != KIND_BYTES)
            field.type = kind == values->kind
                             ? values
                             : type_of(kind == KIND_TUPLE ? KIND_OPEN_TUPLE : kind);
        if (!type_equal(values, field.type) && !cast_is_allowed(values, field.type))
            return error_set(binding->error, "this Over gives %s, and DEFINE declares %s",
                             type_text(arena, values), kind_name(kind));
    }
    binding->bound.result = type_bag_of(arena, field.name, field.type);
    return true;
}

static bool bind_over(Binding *binding)
{
    Window *window = NEW(binding->arena, Window);
    Kind declared = KIND_NULL;
    if (!read_function(binding, &window->function, &declared) ||
        !bind_frame(binding, &window->frame))
        return false;
    window->input = type_field(binding->args[0].type->element, 0);
    const Type *values = window->function >= OVER_COUNT ? bind_aggregate(binding, window, declared)
                         : window->function >= OVER_ROW_NUMBER ? bind_numbering(binding, window)
                                                               : bind_neighbour(binding, window);
    binding->bound.data = window;
    return values && bind_result(binding, values);
}

/* ---- Running ---- */

/* As in Pig, lead and lag ignore the window, and first_value is null until the window is full. */
static uint32_t neighbour_of(const Window *window, Range bag, uint32_t row)
{
    uint32_t place = row - bag.start, before = window->frame.before;
    switch (window->function) {
    case OVER_FIRST_VALUE:
        return before == FRAME_UNBOUNDED ? bag.start : place >= before ? row - before : NO_ROW;
    case OVER_LAST_VALUE: return frame_last(window->frame, bag, row);
    case OVER_LEAD: return window->amount < bag.size - place ? row + window->amount : NO_ROW;
    default: return window->amount <= place ? row - window->amount : NO_ROW;
    }
}

static Vector *copy_neighbours(Call *call, const Window *window, const Vector *bags, Vector *input)
{
    Arena *arena = call->context->arena;
    bool has_default = window->function >= OVER_LEAD && call->arg_count > ARG_MORE + 1;
    size_t total = input->count;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, total);
    for (size_t i = 0; i < bags->count; i++) {
        Range bag = bags->ranges[i];
        for (uint32_t row = bag.start; row < bag.start + bag.size; row++) {
            uint32_t source = neighbour_of(window, bag, row);
            rows[row] = source == NO_ROW && has_default ? (uint32_t)(total + i) : source;
        }
    }
    if (has_default)
        input = vector_concat(arena, (Vector *[]){input, call->args[ARG_MORE + 1]}, 2);
    return vector_take_or_null(arena, input, rows, total);
}

static Vector *number_tuples(Arena *arena, const Window *window, const Vector *bags)
{
    const Vector *tuples = bags->children[0];
    Vector **parts = NEW_ARRAY(arena, Vector *, window->ranked.count);
    for (size_t i = 0; i < window->ranked.count; i++)
        parts[i] = vector_field(arena, tuples, window->ranked.items[i]);
    const Key *keys = window->ranked.count
                          ? keys_encode(arena, parts, window->ranked.count, tuples->count, NULL, 0)
                          : NULL;
    Vector *out = vector_new(arena, window->function >= OVER_PERCENT_RANK ? KIND_DOUBLE : KIND_INT,
                             tuples->count);
    for (size_t i = 0; i < bags->count; i++) {
        Range bag = bags->ranges[i];
        for (uint32_t place = 0, row = bag.start, rank = 0, dense_rank = 0; place < bag.size;
             place++, row++) {
            if (!keys || !place || !key_equal(keys[row], keys[row - 1])) {
                rank = place + 1;
                dense_rank++;
            }
            switch (window->function) {
            case OVER_NTILE:
                out->ints[row] =
                    (int32_t)((uint64_t)place * MIN(window->amount, bag.size) / bag.size + 1);
                break;
            case OVER_DENSE_RANK: out->ints[row] = (int32_t)dense_rank; break;
            case OVER_PERCENT_RANK: out->doubles[row] = (double)(rank - 1) / (bag.size - 1); break;
            case OVER_CUME_DIST: out->doubles[row] = (double)rank / bag.size; break;
            default: out->ints[row] = (int32_t)rank;
            }
        }
    }
    return out;
}

static Vector *null_flags(Arena *arena, const Vector *vector)
{
    Vector *flags = vector_new(arena, KIND_BOOLEAN, vector->count);
    for (size_t i = 0; i < vector->count; i++)
        flags->booleans[i] = !vector->valid[i];
    return flags;
}

static Vector *window_values(Call *call, const Window *window, const Vector *bags)
{
    Context *context = call->context;
    if (window->function >= OVER_ROW_NUMBER && window->function < OVER_COUNT)
        return number_tuples(context->arena, window, bags);
    Vector *input = vector_field(context->arena, bags->children[0], 0);
    if (!input) /* The tuples have no fields. */
        input = vector_nulls(context->arena, window->input, bags->children[0]->count);
    input = window->function == OVER_COUNT ? null_flags(context->arena, input)
                                           : cast_vector(context, input, window->input);
    if (!input)
        return NULL;
    return window->function < OVER_COUNT
               ? copy_neighbours(call, window, bags, input)
               : frames_aggregate(context, &window->aggregate, window->frame, bags, input);
}

static bool over(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    const Vector *bags = list_compact(arena, call->args[0]);
    if (!check_tuple_count(call->context, 2 * bags->children[0]->count + bags->count))
        return false;
    Vector *values = window_values(call, call->bound->data, bags);
    if (!values || !(values = cast_vector(call->context, values,
                                          call->bound->result->element->fields[0].type)))
        return false;
    out->valid = bags->valid;
    out->ranges = bags->ranges;
    out->children[0] = vector_tuple(arena, &values, 1, values->count);
    return true;
}

const Function window_functions[] = {
    {PIGGYBANK "Over", "(bag, chararray, any...) -> ?", over,
     FUNCTION_SEES_NULLS | FUNCTION_TAKES_OPTIONS,
     "A window function for each tuple: `Over(bag, 'sum(int)', before, after)`, where -1 is "
     "unbounded. DEFINE gives the result's `'name:type'`.",
     bind_over},
    {.summary = "Window functions"},
};
