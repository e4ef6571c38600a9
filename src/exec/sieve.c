/* A Bloom filter of the keys of one input, through which the other streams. All bits of a key lie
 * in one word, so a test is one read. Its size is fixed beforehand: if it gets more keys than were
 * expected, it only lets more rows through. */
#include "data/nested.h"
#include "exec/operator.h"

typedef struct {
    Operator op;
    _Atomic uint64_t *words;
    unsigned bits; /* of the hash that choose a word */
} Sieve;

static uint64_t bits_of(uint64_t hash)
{
    return (uint64_t)1 << (hash & 63) | (uint64_t)1 << (hash >> 6 & 63) |
           (uint64_t)1 << (hash >> 12 & 63);
}

static bool open_sieve(Operator *op, Worker *worker)
{
    enum { KEYS_PER_WORD = 4 };
    Sieve *sieve = (Sieve *)op;
    sieve->bits =
        bit_width(1 + MIN(op->node->limit / KEYS_PER_WORD, op->run->budget.limit_bytes / 256));
    sieve->words = memory_allocate_zeros(&op->run->budget, sizeof(uint64_t) << sieve->bits);
    return true;
}

static bool add_rows(Operator *op, Worker *worker, size_t input, Vector *rows)
{
    Sieve *sieve = (Sieve *)op;
    Arena *arena = &worker->arena;
    const Key *keys = evaluate_keys(worker, &op->node->inputs.items[input], rows, NULL);
    if (!keys)
        return false;
    const uint64_t *hashes = keys_hash(arena, keys, rows->count);
    _Atomic uint64_t *words = sieve->words;
    unsigned shift = 64 - sieve->bits;
    if (input == op->node->build_input) {
        for (size_t i = 0; i < rows->count; i++)
            atomic_fetch_or_explicit(&words[hashes[i] >> shift], bits_of(hashes[i]),
                                     memory_order_relaxed);
        return true;
    }
    uint32_t *kept = NEW_ARRAY(arena, uint32_t, rows->count);
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        kept[count] = (uint32_t)i;
        count += !(bits_of(hashes[i]) &
                   ~atomic_load_explicit(&words[hashes[i] >> shift], memory_order_relaxed));
    }
    operator_emit(op, worker,
                  vector_take(arena, vector_narrow(arena, rows, op->node->demand), kept, count));
    return true;
}

static void release_sieve(Operator *op)
{
    Sieve *sieve = (Sieve *)op;
    memory_free(&op->run->budget, (void *)sieve->words, sizeof(uint64_t) << sieve->bits);
}

const OperatorClass sieve_operator = {sizeof(Sieve), open_sieve, add_rows,
                                      .release = release_sieve};
