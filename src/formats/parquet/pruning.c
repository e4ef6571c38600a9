#include "formats/parquet/pruning.h"

#include "data/key.h"
#include "data/value.h"
#include "formats/parquet/plain.h"

static bool is_field(const Expr *expr)
{
    return expr->kind == EXPR_FIELD && expr->args[0]->kind == EXPR_ROW;
}

size_t pruning_field(const Expr *condition)
{
    for (size_t side = 0; condition->kind == EXPR_COMPARE && side < 2; side++)
        if (is_field(condition->args[side]) && condition->args[!side]->kind == EXPR_CONSTANT)
            return condition->args[side]->index;
    return SIZE_MAX;
}

/* Bounds leave NaN out, and say nothing of the order of INT96 or of the text made from a UUID. Some
 * writers have compared the bytes of decimals without their sign. */
static bool has_sound_bounds(const ParquetLeaf *leaf)
{
    return leaf->kind != KIND_BOOLEAN && leaf->kind != KIND_FLOAT && leaf->kind != KIND_DOUBLE &&
           leaf->physical != PHYSICAL_INT96 && leaf->meaning != MEANING_UUID &&
           (leaf->meaning != MEANING_DECIMAL || leaf->physical < PHYSICAL_BYTES);
}

/* How a bound compares with the constant. It is a plain value, but without its length. */
static bool compare_bound(Arena *arena, ParquetLeaf leaf, Str bound, const Vector *constant,
                          int *order)
{
    if (!bound.size || (leaf.width && bound.size != leaf.width))
        return false;
    leaf.width = bound.size;
    Vector *value = vector_new(arena, leaf.kind, 1);
    plain_read(arena, &leaf, (Cursor[]){cursor_over(bound)}, value->data, 1);
    *order = value_compare(arena, vector_value(arena, value, 0), vector_value(arena, constant, 0));
    return true;
}

bool pruning_rejects(Arena *arena, const Expr *condition, const ParquetLeaf *leaf,
                     const ParquetChunk *chunk)
{
    bool is_reversed = !is_field(condition->args[0]);
    const Vector *constant = condition->args[!is_reversed]->constant;
    int low, high;
    if (constant->kind != leaf->kind || !constant->valid[0] || !has_sound_bounds(leaf) ||
        !compare_bound(arena, *leaf, chunk->least, constant, is_reversed ? &high : &low) ||
        !compare_bound(arena, *leaf, chunk->most, constant, is_reversed ? &low : &high))
        return false;
    if (is_reversed) { /* Both are now about the left side less the right. */
        low = -low;
        high = -high;
    }
    switch (condition->operation) {
    case OPERATION_EQUAL: return low > 0 || high < 0;
    case OPERATION_LESS: return low >= 0;
    case OPERATION_LESS_EQUAL: return low > 0;
    case OPERATION_GREATER: return high <= 0;
    case OPERATION_GREATER_EQUAL: return high < 0;
    default: return false;
    }
}
