#include "stage/stream_shape.h"

#include "io/compression.h"

enum { MAP_BYTES = 32 << 20, REDUCER_BYTES = 1000 * 1000 * 1000, MOST_REDUCERS = 999 };

/* What is known of the rows of a node. */
typedef struct {
    double file_bytes; /* that its job reads; 0 if that is an earlier job's output */
    double map_count;
    size_t source_count;
    bool is_recut; /* its pieces are no longer those of the shuffle, which kept groups whole */
} Lineage;

static Lineage lineage_of_files(const InputFiles *files)
{
    Lineage lineage = {.source_count = 1};
    for (size_t i = 0; i < files->count; i++) {
        const InputFile *file = &files->items[i];
        double maps = (double)file->size / MAP_BYTES;
        lineage.file_bytes += (double)file->size;
        lineage.map_count += codec_for_path(file->path) ? MIN(maps, 1) : maps; /* It is not cut. */
    }
    return lineage;
}

static Lineage lineage_of(const Node *node, const Lineage *known)
{
    if (node->kind == NODE_LOAD)
        return lineage_of_files(&node->files);
    bool shuffles = node->shuffled && node_is_source(node) && node->kind != NODE_STREAM &&
                    node->kind != NODE_BUFFER && !node->has_fixed_side;
    Lineage lineage = {.is_recut = node->kind == NODE_BUFFER || node->kind == NODE_KEPT};
    for (size_t i = 0; i < node->inputs.count; i++) {
        const Node *input = node->inputs.items[i].node;
        const Lineage *before = &known[input->index];
        if (node->has_fixed_side && i == node->build_input)
            continue;
        if (!input->shuffled || (node->shuffled && !shuffles)) {
            lineage.file_bytes += before->file_bytes;
            lineage.map_count += before->map_count;
        }
        if (node_streams((Consumer){(Node *)node, i}))
            lineage.source_count += before->source_count;
        lineage.is_recut |= before->is_recut && !shuffles;
    }
    if (!lineage.source_count || node->kind == NODE_STREAM)
        lineage.source_count = 1;
    return lineage;
}

static size_t count_copies(const Node *stream, const Lineage *input, const Settings *settings)
{
    if (command_must_run_alone(stream->command) || (stream->shuffled && input->is_recut))
        return 1;
    if (!stream->shuffled)
        return (size_t)MAX(input->map_count, 1);
    if (stream->command->parallel || settings_get(settings, "default_parallel"))
        return stream->parallel;
    return MIN(divide_up((size_t)MAX(input->file_bytes, 1), REDUCER_BYTES), MOST_REDUCERS);
}

static bool reaches_union(Arena *arena, const RunPlan *plan, const Node *stream)
{
    bool *passes = NEW_ZEROS(arena, bool, plan->nodes.count);
    passes[stream->index] = true;
    for (size_t i = stream->index; i < plan->nodes.count; i++) {
        const Node *node = plan->nodes.items[i];
        for (size_t j = 0; passes[i] && j < node->consumers.count; j++) {
            Consumer consumer = node->consumers.items[j];
            if (consumer.node->kind == NODE_UNION)
                return true;
            passes[consumer.node->index] |=
                node_streams(consumer) && consumer.node->kind != NODE_STREAM;
        }
    }
    return false;
}

StreamShape stream_shape(const RunPlan *plan, const Node *stream, const Settings *settings)
{
    Arena arena = {0};
    Lineage *known = NEW_ARRAY(&arena, Lineage, stream->index);
    for (size_t i = 0; i < stream->index; i++)
        known[i] = lineage_of(plan->nodes.items[i], known);
    const Lineage *input = &known[node_input(stream)->index];
    StreamShape shape = {count_copies(stream, input, settings), input->source_count,
                         reaches_union(&arena, plan, stream)};
    arena_free(&arena);
    return shape;
}
