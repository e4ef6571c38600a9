/* The first phase of aggregation, on each thread.
 *
 * A thread combines rows in a table of its own, for as long as that pays. When too few rows find
 * their group, it moves its states to 256 partitions and sends further rows there as they are,
 * trying again now and then. Only the partitions hold much, and they can spill. Whole numbers that
 * lie close together stay in an array instead. */
#pragma once

#include "exec/aggregator.h"
#include "exec/dense_groups.h"
#include "exec/row_store.h"

typedef struct Local Local;

typedef struct {
    Operator *op;
    const Aggregator *aggregator;
    Local *locals;
    bool has_whole_keys; /* and states that an array can hold */
    size_t dense_width;  /* the most keys that the budget lets an array span */
    /* For each input its rows as they are, and then one for saved states: */
    const RecordLayout **layouts;
    RowStore **stores;
    size_t store_count;

    /* Set by partial_groups_end(). */
    KeyRange close_keys; /* their range, if some budget would let an array span it; else NO_KEYS */
    DenseGroups *arrays; /* for each thread, if the groups are there and not in the partitions */
} PartialGroups;

void partial_groups_open(PartialGroups *partial, Operator *op);
MUST_USE bool partial_groups_add(PartialGroups *partial, Worker *worker, size_t input,
                                 Vector *rows);
void partial_groups_end(PartialGroups *partial);
/* For a cluster. On one side of the shuffle, in place of the end: moves all of this thread's groups
 * to the partitions. On the other: adds records that were in the store with this number. */
MUST_USE bool partial_groups_flush(PartialGroups *partial, Worker *worker);
MUST_USE bool partial_groups_import(PartialGroups *partial, Worker *worker, size_t store,
                                    const char *const *records, size_t count);
/* Of an operator that aggregates. */
PartialGroups *partial_groups_of(Operator *op);
size_t partial_groups_partitioned(const PartialGroups *partial);
void partial_groups_free(PartialGroups *partial);

static inline States states_of_table(KeyTable *table)
{
    return (States){key_table_state(table, 0), table->entry_bytes, &table->arena};
}

/* Entries of tables, taken apart. */
typedef struct {
    Key *keys;
    char **states;
} Entries;

Entries entries_apart(Arena *arena, Key *const *entries, size_t count);
