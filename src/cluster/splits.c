#include "cluster/splits.h"

#include "io/compression.h"

uint64_t files_bytes(const InputFiles *files)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < files->count; i++)
        bytes += files->items[i].size;
    return bytes;
}

Splits splits_of(Arena *arena, const InputFiles *files, const Node *load, uint64_t split_bytes)
{
    enum { LEAST_RANGE = 4 }; /* reaches past a byte order mark */
    const Loader *loader = load ? load->format->loader : NULL;
    Splits splits = {0};
    LIST_ADD(arena, splits, (InputFiles){0});
    uint64_t filled = 0;
    for (size_t i = 0; i < files->count; i++) {
        InputFile file = files->items[i];
        file.next = NULL;
        bool is_cut =
            loader && loader->can_skip && file.size > split_bytes && !codec_for_path(file.path);
        uint64_t step =
            is_cut ? MAX(LEAST_RANGE, divide_up(file.size, divide_up(file.size, split_bytes)))
                   : file.size;
        do {
            if (filled && filled + step > split_bytes && !(loader && loader->finds_input)) {
                LIST_ADD(arena, splits, (InputFiles){0});
                filled = 0;
            }
            file.end = is_cut ? MIN(file.start + step, file.size) : 0;
            LIST_ADD(arena, splits.items[splits.count - 1], file);
            filled += step;
        } while (is_cut && (file.start = file.end) < file.size);
    }
    return splits;
}
