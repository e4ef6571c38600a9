/* What the operators share that hold all their rows and give them again: sorted, as they came, or
 * to a later run. */
#pragma once

#include "exec/row_store.h"

typedef struct {
    Operator op;
    const RecordLayout *layout;
    RowStore *store;
} Holder;

/* `store` may be NULL. */
void holder_open(Holder *holder, RowStore *store);
bool holder_push(Operator *op, Worker *worker, size_t input, Vector *rows);
void holder_release(Operator *op);

/* `numbers` has one for each record if the node numbers its rows. */
void holder_emit(Holder *holder, Worker *worker, const char *const *records, int64_t *numbers,
                 size_t count);
/* In their order, as the pieces of a stage. */
void holder_emit_blocks(Operator *op, Arena *arena, Blocks blocks);
