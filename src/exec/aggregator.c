/* A key that cannot be decoded has one more aggregate: the least of its spellings in the wire
 * format. So the key that a group shows does not depend on which thread saw it first. */
#include "exec/aggregator.h"

#include "data/wire.h"
#include "exec/group_key.h"
#include "expr/evaluate.h"
#include "functions/extremes.h"

#define EVERY_INPUT SIZE_MAX

typedef struct {
    Aggregation aggregation; /* without `args` for the key */
    size_t field;            /* of the result */
    size_t offset;           /* of the state */
} Slot;

struct Aggregator {
    const Node *node;
    LIST(Slot) slots;
    size_t state_bytes;
    const Type **
        input_types; /* for each slot of the input: a flag if it has a filter, then its arguments */
    const Type *saved_type;
};

static bool takes_input(const Slot *slot, size_t input)
{
    return slot->aggregation.input == input || slot->aggregation.input == EVERY_INPUT;
}
static size_t argument_count(const Slot *slot)
{
    return slot->aggregation.args ? slot->aggregation.args->type->field_count : 1;
}

static void add_slot(Arena *arena, Aggregator *aggregator, Aggregation aggregation, size_t field)
{
    LIST_ADD(arena, aggregator->slots, (Slot){aggregation, field, aggregator->state_bytes});
    aggregator->state_bytes += divide_up(aggregation.function->state_bytes, 8) * 8;
}

static const Type *type_of_inputs(Arena *arena, const Aggregator *aggregator, size_t input)
{
    Fields fields = {0};
    for (size_t i = 0; i < aggregator->slots.count; i++) {
        const Slot *slot = &aggregator->slots.items[i];
        const Expr *args = slot->aggregation.args;
        if (takes_input(slot, input) && slot->aggregation.filter)
            LIST_ADD(arena, fields, (Field){NULL, type_of(KIND_BOOLEAN)});
        for (size_t j = 0; takes_input(slot, input) && j < argument_count(slot); j++)
            LIST_ADD(arena, fields,
                     (Field){NULL, args ? args->type->fields[j].type : type_of(KIND_BYTES)});
    }
    return type_tuple(arena, fields.items, fields.count);
}

const Aggregator *aggregator_new(Arena *arena, const Node *node)
{
    Aggregator *aggregator = NEW(arena, Aggregator);
    aggregator->node = node;
    if (!group_key_is_reversible(node))
        add_slot(arena, aggregator,
                 (Aggregation){EVERY_INPUT, .function = &least_bytes, .span = node->span}, 0);
    for (size_t i = 0; i < node->aggregations.count; i++)
        if (demand_field(node->demand, 1 + i))
            add_slot(arena, aggregator, node->aggregations.items[i], 1 + i);
    aggregator->input_types = NEW_ARRAY(arena, const Type *, node->inputs.count);
    for (size_t i = 0; i < node->inputs.count; i++)
        aggregator->input_types[i] = type_of_inputs(arena, aggregator, i);
    Field *saved = NEW_ARRAY(arena, Field, aggregator->slots.count);
    for (size_t i = 0; i < aggregator->slots.count; i++)
        saved[i] = (Field){NULL, type_of(KIND_BYTES)};
    aggregator->saved_type = type_tuple(arena, saved, aggregator->slots.count);
    return aggregator;
}

size_t aggregator_state_bytes(const Aggregator *aggregator) { return aggregator->state_bytes; }
const Type *aggregator_input_type(const Aggregator *aggregator, size_t input)
{
    return aggregator->input_types[input];
}
const Type *aggregator_saved_type(const Aggregator *aggregator) { return aggregator->saved_type; }

/* Arguments are worked out only for the rows that the filter keeps. */
static bool filtered_arguments(Context *context, const Aggregation *aggregation, Vector *rows,
                               Vector **flags, Vector **args)
{
    Arena *arena = context->arena;
    uint32_t *kept;
    size_t count;
    if (!expr_select(context, aggregation->filter, rows, &kept, &count))
        return false;
    *flags = vector_new(arena, KIND_BOOLEAN, rows->count);
    memset((*flags)->booleans, 0, rows->count);
    for (size_t i = 0; i < count; i++)
        (*flags)->booleans[kept[i]] = 1;
    if (!(aggregation->args->flags & EXPR_CAN_FAIL))
        return expr_evaluate(context, aggregation->args, rows, args);
    if (!expr_evaluate(context, aggregation->args, vector_take(arena, rows, kept, count), args))
        return false;
    *args = vector_spread(arena, *args, kept, rows->count);
    return true;
}

bool aggregator_inputs(const Aggregator *aggregator, Context *context, size_t input, Vector *rows,
                       Vector *key_parts, Vector **inputs)
{
    *inputs = vector_tuple(context->arena, NULL, aggregator->input_types[input]->field_count,
                           rows->count);
    Vector **next = (*inputs)->children, *args;
    for (size_t i = 0; i < aggregator->slots.count; i++) {
        const Slot *slot = &aggregator->slots.items[i];
        const Aggregation *aggregation = &slot->aggregation;
        if (!aggregation->args)
            *next++ = wire_pack(context->arena, key_parts);
        if (aggregation->input != input)
            continue;
        if (aggregation->filter ? !filtered_arguments(context, aggregation, rows, next++, &args)
                                : !expr_evaluate(context, aggregation->args, rows, &args))
            return false;
        for (size_t j = 0; j < args->child_count; j++)
            *next++ = args->children[j];
    }
    return true;
}

static Call call_of(Context *context, const Slot *slot, Vector **args, size_t arg_count,
                    size_t row_count)
{
    context->span = slot->aggregation.span;
    context->subject = NULL;
    return (Call){context, slot->aggregation.function, args, arg_count, row_count};
}

static States states_of(const Slot *slot, States all)
{
    all.base += slot->offset;
    return all;
}

static const Aggregate *aggregate_of(const Slot *slot)
{
    return slot->aggregation.function->function->aggregate;
}

bool aggregator_holds_pointers(const Aggregator *aggregator)
{
    for (size_t i = 0; i < aggregator->slots.count; i++)
        if (aggregate_of(&aggregator->slots.items[i])->save)
            return true;
    return false;
}

static const uint32_t *keep_flagged(Arena *arena, const uint8_t *flags, Call *call,
                                    const uint32_t *groups)
{
    uint32_t *kept = NEW_ARRAY(arena, uint32_t, call->row_count);
    call->row_count = select_flagged(flags, call->row_count, kept);
    call->args = arena_copy(arena, call->args, call->arg_count * sizeof(Vector *));
    for (size_t i = 0; i < call->arg_count; i++)
        call->args[i] = vector_take(arena, call->args[i], kept, call->row_count);
    for (size_t i = 0; i < call->row_count; i++)
        kept[i] = groups[kept[i]];
    return kept;
}

bool aggregator_update(const Aggregator *aggregator, Context *context, size_t input,
                       const Vector *inputs, States states, const uint32_t *groups)
{
    Vector **next = inputs->children;
    for (size_t i = 0; i < aggregator->slots.count; i++) {
        const Slot *slot = &aggregator->slots.items[i];
        if (!takes_input(slot, input))
            continue;
        const Vector *flags = slot->aggregation.filter ? *next++ : NULL;
        Call call = call_of(context, slot, next, argument_count(slot), inputs->count);
        next += call.arg_count;
        const uint32_t *chosen =
            flags ? keep_flagged(context->arena, flags->booleans, &call, groups) : groups;
        if (!aggregate_of(slot)->update(&call, states_of(slot, states), chosen))
            return error_place(context->error, slot->aggregation.span);
    }
    return true;
}

bool aggregator_merge(const Aggregator *aggregator, Context *context, const Vector *saved,
                      States states, const uint32_t *groups)
{
    for (size_t i = 0; i < aggregator->slots.count; i++) {
        const Slot *slot = &aggregator->slots.items[i];
        Call call = call_of(context, slot, &saved->children[i], 1, saved->count);
        if (!aggregate_of(slot)->merge(&call, states_of(slot, states), groups))
            return error_place(context->error, slot->aggregation.span);
    }
    return true;
}

static void **states_in(Arena *arena, const Slot *slot, char *const *all, size_t count)
{
    void **states = NEW_ARRAY(arena, void *, count);
    for (size_t i = 0; i < count; i++)
        states[i] = all[i] + slot->offset;
    return states;
}

bool aggregator_save(const Aggregator *aggregator, Context *context, char *const *states,
                     size_t count, Vector **saved)
{
    Arena *arena = context->arena;
    *saved = vector_tuple(arena, NULL, aggregator->slots.count, count);
    for (size_t i = 0; i < aggregator->slots.count; i++) {
        const Slot *slot = &aggregator->slots.items[i];
        Call call = call_of(context, slot, NULL, 0, count);
        if (!aggregate_save(&call, states_in(arena, slot, states, count),
                            (*saved)->children[i] = vector_new(arena, KIND_BYTES, count)))
            return error_place(context->error, slot->aggregation.span);
    }
    return true;
}

bool aggregator_finish(const Aggregator *aggregator, Context *context, char *const *states,
                       size_t count, Vector **rows)
{
    Arena *arena = context->arena;
    const Node *node = aggregator->node;
    Vector **fields = (*rows = vector_tuple(arena, NULL, node->type->field_count, count))->children;
    for (size_t i = 0; i < aggregator->slots.count; i++) {
        const Slot *slot = &aggregator->slots.items[i];
        Call call = call_of(context, slot, NULL, 0, count);
        if (!aggregate_of(slot)->finish(&call, states_in(arena, slot, states, count),
                                        fields[slot->field] = call_result(&call)))
            return error_place(context->error, slot->aggregation.span);
    }
    if (fields[0])
        fields[0] = group_key_of_parts(
            node, wire_unpack(arena, fields[0], node->inputs.items[0].keys->type));
    return true;
}
