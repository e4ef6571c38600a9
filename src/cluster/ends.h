/* The operators at the ends of a fragment. A task has one thread.
 *
 * Rows travel as blocks of records, compressed with LZ4. Between a task and its launcher each block
 * has a key, by which the cluster routes and sorts it:
 *
 *   0 | reducer (17 bits) | turn of the input (7) | task (20) | count of earlier blocks (19)
 *
 * So a reducer gets its inputs one after another, each in the order of the rows. */
#pragma once

#include "cluster/fragment.h"
#include "exec/row_store.h"

enum { REDUCER_BITS = 17, TURN_BITS = 7, TASK_BITS = 20, SEQUENCE_BITS = 19 };
#define REPORT_KEY UINT64_MAX

/* A task's connection to its launcher. */
typedef struct {
    int input, output; /* -1 on the driver */
    uint64_t sent_bytes;
    bool has_key; /* `key` has been read, and its block has not */
    uint64_t key;
    Arena *sample_arena;
    Texts samples; /* the keys that ROUTE_SAMPLE has chosen */
} TaskPort;

MUST_USE bool port_send(TaskPort *port, uint64_t key, Str bytes, Error *error);

/* The node of an end. */
typedef struct {
    Node node;
    const Node *original;
    const Part *part;
    const TaskSpec *spec;
    TaskPort *port;
    PartOutcome *outcome;
    Arena *arena; /* for the outcome */
} End;

static inline const End *end_of(const Operator *op) { return (const End *)op->node; }

extern const OperatorClass read_operator, write_operator, send_operator, receive_operator;

/* ---- For those ---- */

typedef struct {
    uint32_t packed_size, size; /* equal if the records are not compressed */
    uint32_t store;             /* of an aggregation; otherwise 0 */
} BlockHeader;

/* The records of a node's rows, as they lie in files. */
const RecordLayout *layout_in_files(Arena *arena, const Node *node);
/* The header and the packed records, in `arena`. */
Str records_pack(Arena *arena, Str records, size_t store);
/* Pointers to the records of what follows a header. NULL on failure. */
const char **records_unpack(Arena *arena, BlockHeader header, const char *packed, size_t *count,
                            Error *error);
/* Adds each row to the buffer that `targets` has for it, or with NULL, to the first. */
MUST_USE bool records_append(Worker *worker, const RecordLayout *layout, const Vector *rows,
                             Buffer *buffers, const uint32_t *targets);
void records_emit(Operator *op, Worker *worker, const RecordLayout *layout,
                  const char *const *records, size_t count);
