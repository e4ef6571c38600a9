/* Guesses how many rows each node gives, from the sizes of files and their first lines. */
#include "optimize/optimize.h"

#include "io/compression.h"
#include "io/file.h"

static double rows_in_files(const InputFiles *files)
{
    enum { SAMPLE_BYTES = 16 << 10, USUAL_LINE_BYTES = 100, USUAL_PACKING = 4 };
    double bytes = 0, line_bytes = USUAL_LINE_BYTES;
    const InputFile *sampled = NULL;
    for (const InputFile *file = files->items, *end = file + files->count; file != end; file++) {
        if (!file->regular)
            return 1e18;
        bytes += (double)file->size * (codec_for_path(file->path) ? USUAL_PACKING : 1);
        if (!sampled && file->size && !codec_for_path(file->path))
            sampled = file;
    }
    if (sampled) {
        uint64_t size = MIN(sampled->size, SAMPLE_BYTES);
        line_bytes = (double)size / (double)(1 + file_count_lines(sampled->path, size));
    }
    return bytes / line_bytes;
}

static double guess_for(const Node *node, const double *rows)
{
    double sum = 0, most = 0, product = 1;
    for (size_t i = 0; i < node->inputs.count; i++) {
        double input = rows[node->inputs.items[i].node->index];
        sum += input;
        product *= input;
        most = MAX(most, input);
    }
    const Expr *keys = node->inputs.count ? node->inputs.items[0].keys : NULL;
    switch (node->kind) {
    case NODE_LOAD:
        return (node->row_count ? (double)node->row_count : rows_in_files(&node->files)) /
               (node->conditions.count ? 3 : 1);
    case NODE_KEPT: return (double)node->row_count;
    case NODE_SIEVE:
    case NODE_FILTER: return sum / 3;
    case NODE_UNNEST: return sum * 5;
    case NODE_LIMIT:
        return node->expr->kind == EXPR_CONSTANT ? MIN(sum, (double)node->expr->constant->longs[0])
                                                 : sum / 3;
    case NODE_JOIN: return keys->arg_count ? most / 2 : product;
    case NODE_GROUP:
    case NODE_AGGREGATE: return keys->flags & EXPR_USES_ROW ? sum / 5 : 1;
    default: return sum;
    }
}

const double *guess_rows(RunPlan *plan)
{
    double *rows = NEW_ARRAY(plan->graph.arena, double, plan->nodes.count);
    for (size_t i = 0; i < plan->nodes.count; i++)
        rows[i] = guess_for(plan->nodes.items[i], rows);
    return rows;
}
