#include "exec/dense_table.h"

enum {
    MOST_ROW_BYTES = 64, /* wider rows are read faster from records than from columns */
    MOST_SLOTS_PER_ROW = 8,
};

static bool is_flat(const Type *type, const Demand *demand)
{
    bool flat = !demand || type->kind == KIND_TUPLE || type->kind <= KIND_DOUBLE ||
                type->kind == KIND_DATETIME || kind_is_text(type->kind);
    for (size_t i = 0; demand && i < type->field_count; i++)
        flat &= is_flat(type->fields[i].type, demand_field(demand, i));
    return flat;
}

bool dense_table_suits(const Type *parts, const Type *rows, const Demand *demand)
{
    return is_one_whole_number(parts) && rows->kind == KIND_TUPLE && is_flat(rows, demand);
}

static uint32_t *places_of(const DenseTable *table, Arena *arena, const Vector *keys)
{
    uint32_t *places = NEW_ARRAY(arena, uint32_t, keys->count),
             width = (uint32_t)key_range_width(table->range);
    whole_keys_place(keys, (uint64_t)table->range.lowest, width, 0, width, places);
    return places;
}

typedef struct {
    Run *run;
    const Type *parts;
    const RecordLayout *layout;
    BlockRuns runs;
    DenseTable *table;
    atomic_size_t key_count;
    atomic_bool has_repeats; /* that a thread noticed; two may also write one place at once */
} Building;

static bool place_rows(void *state, Worker *worker, size_t index)
{
    Building *job = state;
    Arena *arena = &worker->arena;
    size_t count, key_count = 0, first = (size_t)job->runs.rows_before[job->runs.firsts[index]];
    if (job->has_repeats)
        return true;
    const char **records = block_run_read(job->run, worker, &job->runs, index, &count);
    if (!records)
        return false;
    Vector *keys;
    keys_decode(arena, keys_of_records(arena, records, count), count, job->parts->fields, 1, 1,
                &keys);
    const uint32_t *places = places_of(job->table, arena, keys);
    _Atomic uint32_t *numbers = job->table->numbers->data;
    bool has_repeats = false;
    for (size_t i = 0; i < count; i++) {
        if (!keys->valid[i])
            continue;
        has_repeats |= atomic_load_explicit(&numbers[places[i]], memory_order_relaxed) != NO_ROW;
        atomic_store_explicit(&numbers[places[i]], (uint32_t)(first + i), memory_order_relaxed);
        key_count++;
    }
    job->key_count += key_count;
    if (has_repeats)
        job->has_repeats = true;
    else
        vector_put(job->table->rows, first, records_read(arena, job->layout, records, count));
    return true;
}

static size_t placed_count(const Vector *numbers)
{
    size_t count = 0;
    for (size_t i = 0; i < numbers->count; i++)
        count += (uint32_t)numbers->ints[i] != NO_ROW;
    return count;
}

bool dense_table_build(Operator *op, const Type *parts, const RecordLayout *layout,
                       const Blocks *blocks, KeyRange range, DenseTable *table)
{
    size_t count = blocks->row_count;
    uint64_t width = key_range_width(range);
    if (!width || width > MOST_SLOTS_PER_ROW * count || MAX(width, count) >= NO_ROW ||
        blocks->size > MOST_ROW_BYTES * count || !blocks_fit_in_memory(op->run, blocks))
        return false;
    Arena *arena = &table->arena;
    *table = (DenseTable){range, .arena = {.budget = &op->run->budget}};
    table->numbers = vector_with_room(arena, &(Vector){.kind = KIND_INT}, width + 1);
    memset(table->numbers->ints, 0xff, (width + 1) * sizeof(uint32_t));
    table->rows = vector_with_room(arena, records_read(arena, layout, NULL, 0), count);
    Building job = {op->run, parts, layout, block_runs(op->run, arena, blocks), table};
    if (!run_tasks(op, job.runs.count, place_rows, &job) || job.has_repeats ||
        placed_count(table->numbers) != job.key_count) {
        dense_table_free(table);
        return false;
    }
    table->has_nulls = NEW_ARRAY(arena, bool, table->rows->child_count);
    for (size_t i = 0; i < table->rows->child_count; i++)
        table->has_nulls[i] =
            !table->rows->children[i] || vector_has_nulls(table->rows->children[i]);
    return true;
}

uint32_t *dense_table_find(const DenseTable *table, Arena *arena, const Vector *keys)
{
    return vector_take_valid(arena, table->numbers, places_of(table, arena, keys), keys->count)
        ->data;
}

Vector *dense_table_take(const DenseTable *table, Arena *arena, const uint32_t *numbers,
                         size_t count)
{
    Vector *rows = vector_tuple(arena, NULL, table->rows->child_count, count);
    for (size_t i = 0; i < rows->child_count; i++)
        rows->children[i] = (table->has_nulls[i] ? vector_take : vector_take_valid)(
            arena, table->rows->children[i], numbers, count);
    return rows;
}

void dense_table_free(DenseTable *table)
{
    arena_free(&table->arena);
    *table = (DenseTable){0};
}
