/* The states of all aggregates of a NODE_AGGREGATE, side by side in the entries of a KeyTable.
 * This knows how to update, save, merge and finish them; aggregate.c decides when. */
#pragma once

#include "data/key_table.h"
#include "exec/operator.h"

typedef struct Aggregator Aggregator;

const Aggregator *aggregator_new(Arena *arena, const Node *node);
size_t aggregator_state_bytes(const Aggregator *aggregator);

/* What the aggregates need of some rows of one input, as tuples of aggregator_input_type(). */
const Type *aggregator_input_type(const Aggregator *aggregator, size_t input);
MUST_USE bool aggregator_inputs(const Aggregator *aggregator, Context *context, size_t input,
                                Vector *rows, Vector *key_parts, Vector **inputs);
MUST_USE bool aggregator_update(const Aggregator *aggregator, Context *context, size_t input,
                                const Vector *inputs, KeyTable *table, const uint32_t *groups);

/* The states of some entries, as tuples of aggregator_saved_type(). */
const Type *aggregator_saved_type(const Aggregator *aggregator);
MUST_USE bool aggregator_save(const Aggregator *aggregator, Context *context, Key *const *entries,
                              size_t count, Vector **saved);
MUST_USE bool aggregator_merge(const Aggregator *aggregator, Context *context, const Vector *saved,
                               KeyTable *table, const uint32_t *groups);

/* The node's rows for some entries. */
MUST_USE bool aggregator_finish(const Aggregator *aggregator, Context *context, Key *const *entries,
                                size_t count, Vector **rows);
Key *keys_of_entries(Arena *arena, Key *const *entries, size_t count);
