/* The states of all aggregates of a NODE_AGGREGATE, side by side for each group.
 * This knows how to update, save, merge and finish them; aggregate.c decides when. */
#pragma once

#include "exec/operator.h"

typedef struct Aggregator Aggregator;

const Aggregator *aggregator_new(Arena *arena, const Node *node);
size_t aggregator_state_bytes(const Aggregator *aggregator);
bool aggregator_holds_pointers(const Aggregator *aggregator);

/* What the aggregates need of some rows of one input, as tuples of aggregator_input_type(). */
const Type *aggregator_input_type(const Aggregator *aggregator, size_t input);
MUST_USE bool aggregator_inputs(const Aggregator *aggregator, Context *context, size_t input,
                                Vector *rows, Vector *key_parts, Vector **inputs);
MUST_USE bool aggregator_update(const Aggregator *aggregator, Context *context, size_t input,
                                const Vector *inputs, States states, const uint32_t *groups);

/* The states of some groups, as tuples of aggregator_saved_type(). */
const Type *aggregator_saved_type(const Aggregator *aggregator);
MUST_USE bool aggregator_save(const Aggregator *aggregator, Context *context, char *const *states,
                              size_t count, Vector **saved);
MUST_USE bool aggregator_merge(const Aggregator *aggregator, Context *context, const Vector *saved,
                               States states, const uint32_t *groups);

/* The node's rows for some groups. A key that can be decoded is left to the caller. */
MUST_USE bool aggregator_finish(const Aggregator *aggregator, Context *context, char *const *states,
                                size_t count, Vector **rows);
