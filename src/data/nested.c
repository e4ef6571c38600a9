#include "data/nested.h"

Vector *vector_field(Arena *arena, const Vector *tuples, size_t index)
{
    if (!tuples)
        return NULL;
    if (tuples->kind == KIND_TUPLE)
        return index < tuples->child_count ? tuples->children[index] : NULL;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, tuples->count);
    for (size_t i = 0; i < tuples->count; i++)
        rows[i] =
            index < tuples->ranges[i].size ? tuples->ranges[i].start + (uint32_t)index : NO_ROW;
    return vector_take_or_null(arena, tuples->children[0], rows, tuples->count);
}

Vector *vector_narrow(Arena *arena, Vector *tuples, const Demand *demand)
{
    if (!tuples || tuples->kind != KIND_TUPLE || (demand && demand->whole))
        return tuples;
    Vector *narrow = CLONE(arena, tuples);
    narrow->children = NEW_ZEROS(arena, Vector *, tuples->child_count);
    for (size_t i = 0; i < tuples->child_count; i++)
        if (demand_field(demand, i))
            narrow->children[i] =
                vector_narrow(arena, tuples->children[i], demand_field(demand, i));
    return narrow;
}

Vector *list_compact(Arena *arena, Vector *lists)
{
    size_t total = 0;
    bool in_order = true;
    for (size_t i = 0; i < lists->count; i++) {
        in_order &= lists->ranges[i].start == total;
        total += lists->ranges[i].size;
    }
    if (in_order && total == lists->children[0]->count)
        return lists;
    Vector *compact = vector_new(arena, lists->kind, lists->count);
    compact->valid = lists->valid;
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, total), next = 0;
    for (size_t i = 0; i < lists->count; i++) {
        Range range = lists->ranges[i];
        compact->ranges[i] = (Range){next, range.size};
        for (uint32_t j = 0; j < range.size; j++)
            rows[next++] = range.start + j;
    }
    for (size_t i = 0; i < lists->child_count; i++)
        compact->children[i] = vector_take(arena, lists->children[i], rows, total);
    return compact;
}

uint32_t *list_owners(Arena *arena, const Vector *lists)
{
    uint32_t *owners = NEW_ARRAY(arena, uint32_t, lists->children[0]->count), *next = owners;
    for (size_t i = 0; i < lists->count; i++)
        for (size_t n = lists->ranges[i].size; n; n--)
            *next++ = (uint32_t)i;
    return owners;
}

Vector *list_of_sizes(Arena *arena, Kind kind, const uint32_t *sizes, size_t count, Vector *child,
                      const Vector *model)
{
    Vector *lists = vector_new(arena, kind, count);
    uint32_t start = 0;
    for (size_t i = 0; i < count; start += sizes[i++])
        lists->ranges[i] = (Range){start, sizes[i]};
    lists->children[0] = child;
    if (model)
        memcpy(lists->valid, model->valid, count);
    return lists;
}

Vector *bags_keep(Arena *arena, const Vector *bags, const uint32_t *rows, size_t count)
{
    const uint32_t *owners = list_owners(arena, bags);
    uint32_t *sizes = NEW_ZEROS(arena, uint32_t, bags->count);
    for (size_t i = 0; i < count; i++)
        sizes[owners[rows[i]]]++;
    return list_of_sizes(arena, KIND_BAG, sizes, bags->count,
                         vector_take(arena, bags->children[0], rows, count), NULL);
}

Vector *list_of_columns(Arena *arena, Kind kind, Vector *const *parts, size_t part_count,
                        size_t count, Vector *empty)
{
    Vector *lists = vector_new(arena, kind, count);
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, count * part_count);
    for (size_t i = 0; i < count; i++) {
        lists->ranges[i] = (Range){(uint32_t)(i * part_count), (uint32_t)part_count};
        for (size_t part = 0; part < part_count; part++)
            rows[i * part_count + part] = (uint32_t)(part * count + i);
    }
    lists->children[0] = part_count ? vector_take(arena, vector_concat(arena, parts, part_count),
                                                  rows, count * part_count)
                                    : empty;
    return lists;
}

Vector *open_tuples_join(Arena *arena, Vector *const *parts, size_t part_count)
{
    size_t count = parts[0]->count, total = 0;
    Vector *stacked = vector_concat(arena, parts, part_count);
    for (size_t i = 0; i < stacked->count; i++)
        total += stacked->ranges[i].size;
    Vector *joined = vector_new(arena, KIND_OPEN_TUPLE, count);
    uint32_t *rows = NEW_ARRAY(arena, uint32_t, total), next = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t start = next;
        for (size_t part = 0; part < part_count; part++) {
            Range range = stacked->ranges[part * count + i];
            for (uint32_t j = 0; j < range.size; j++)
                rows[next++] = range.start + j;
        }
        joined->ranges[i] = (Range){start, next - start};
    }
    joined->children[0] = vector_take(arena, stacked->children[0], rows, total);
    return joined;
}

Vector *open_tuples_from(Arena *arena, const Vector *tuples, size_t start)
{
    Vector *rest = CLONE(arena, tuples);
    rest->ranges = NEW_ARRAY(arena, Range, tuples->count);
    for (size_t i = 0; i < tuples->count; i++) {
        uint32_t skipped = (uint32_t)MIN(start, tuples->ranges[i].size);
        rest->ranges[i] =
            (Range){tuples->ranges[i].start + skipped, tuples->ranges[i].size - skipped};
    }
    return rest;
}

FOR_EACH_VECTOR_WIDTH size_t unnesting_next(Unnesting *walk, size_t most, uint32_t *outer,
                                            uint32_t *inner)
{
    const Vector *lists = walk->lists;
    size_t count = 0, row = walk->row, done = walk->done_in_row;
    for (; row < lists->count && count < most; row++, done = 0) {
        Range range = lists->valid[row] ? lists->ranges[row] : (Range){NO_ROW, 1};
        size_t taken = MIN(range.size - done, most - count);
        for (size_t i = 0; i < taken; i++) {
            outer[count + i] = (uint32_t)row;
            inner[count + i] = range.start + (uint32_t)(done + i);
        }
        count += taken;
        done += taken;
        if (done < range.size)
            break;
    }
    walk->row = row;
    walk->done_in_row = done;
    return count;
}

static Vector *take_elements(Arena *arena, const Vector *child, const uint32_t *rows, size_t count)
{
    uint32_t astray = count ? rows[0] == NO_ROW : 1;
    for (size_t i = 0; i < count; i++)
        astray |= rows[i] ^ (rows[0] + (uint32_t)i);
    return astray ? vector_take_or_null(arena, child, rows, count)
                  : vector_slice(arena, child, rows[0], count);
}

Vector *unnested_rows(Arena *arena, const Vector *rows, size_t field, const Vector *lists,
                      const uint32_t *outer, const uint32_t *inner, size_t count)
{
    Vector *result = vector_tuple(arena, NULL, rows->child_count, count), *elements[2];
    for (size_t i = 0; i < rows->child_count; i++)
        if (i != field)
            result->children[i] = vector_take(arena, rows->children[i], outer, count);
    for (size_t i = 0; i < lists->child_count; i++)
        elements[i] = take_elements(arena, lists->children[i], inner, count);
    result->children[field] =
        lists->kind == KIND_MAP ? vector_tuple(arena, elements, 2, count) : elements[0];
    return result;
}
