/* Bloom filters. A filter is one line of text, so that any text storer keeps it whole:
 *
 *     bloom1:<number of hashes>:<six bits to a character, from `0` up>.
 *
 * Keys are hashed as they print, so an int finds the long or the untyped field of the same value,
 * and a stored filter stays valid from one build to the next. */
#include "functions/shapes.h"

#include "data/number_parse.h"
#include "data/print.h"
#include "io/file.h"
#include "io/listing.h"

#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CELL_BITS = 6, CELL_ZERO = '0', MOST_HASHES = 64, MOST_BITS = INT32_MAX };

static const char magic[] = "bloom1:";

typedef struct {
    size_t hash_count, cell_count;
    uint8_t *cells; /* NULL while a state has seen no key */
} Filter;

/* The hash of each tuple's fields. A key that is one tuple stands for its fields. */
static XXH128_hash_t *hash_keys(Arena *arena, const Vector *tuples)
{
    Buffer text = {0};
    if (tuples->kind == KIND_TUPLE && tuples->child_count == 1 &&
        kind_is_tuple(tuples->children[0]->kind))
        return hash_keys(arena, tuples->children[0]);
    size_t *ends = NEW_ARRAY(arena, size_t, tuples->count);
    print_tuples(arena, tuples, (Punctuation){"", '\t', ""}, &text, ends);
    XXH128_hash_t *hashes = NEW_ARRAY(arena, XXH128_hash_t, tuples->count);
    for (size_t i = 0, start = 0; i < tuples->count; start = ends[i++])
        hashes[i] = XXH3_128bits(buffer_str(&text).data + start, ends[i] - start);
    buffer_free(&text);
    return hashes;
}

static size_t bit_of(const Filter *filter, XXH128_hash_t hash, size_t index)
{
    return (size_t)((UInt128)(hash.low64 + index * hash.high64) *
                        (filter->cell_count * CELL_BITS) >>
                    64);
}

/* ---- Building ---- */

/* (hash, keys, rate of false positives) or (hash, 'fixed', bits, hashes). The hash is not used. */
static bool bind_build(Binding *binding)
{
    int64_t bits, hashes, keys;
    double rate;
    if (binding->option_count == 4) {
        if (!option_whole(binding, 2, "number of bits", 1, MOST_BITS, &bits) ||
            !option_whole(binding, 3, "number of hashes", 1, MOST_HASHES, &hashes))
            return false;
    } else if (binding->option_count == 3) {
        if (!option_whole(binding, 1, "number of keys", 1, MOST_BITS, &keys))
            return false;
        if (!parse_double(str_copy(binding->arena, str_of(binding->options[2])), &rate) ||
            !(rate > 0 && rate < 1))
            return error_set(binding->error,
                             "the rate of BuildBloom must be between 0 and 1, not '%s'",
                             binding->options[2]);
        bits = (int64_t)ceil(-(double)keys * log2(rate) / M_LN2);
        hashes = (int64_t)MIN(MAX(round(-log2(rate)), 1), MOST_HASHES);
        if (bits > MOST_BITS)
            return error_set(binding->error, "this filter would be past the limit of %d bits",
                             MOST_BITS);
    } else {
        return error_set(binding->error, "BuildBloom needs a hash, the number of keys and a rate "
                                         "in DEFINE, such as ('jenkins', '1000', '0.01')");
    }
    Filter shape = {(size_t)hashes, divide_up((size_t)bits, CELL_BITS)};
    binding->bound.data = CLONE(binding->arena, &shape);
    return true;
}

static Filter *filter_of(Call *call, States states, uint32_t group)
{
    Filter *filter = state_of(states, group);
    if (!filter->cells) {
        *filter = *(const Filter *)call->bound->data;
        filter->cells = NEW_ZEROS(states.arena, uint8_t, filter->cell_count);
    }
    return filter;
}

static bool build_update(Call *call, States states, const uint32_t *groups)
{
    const XXH128_hash_t *hashes = hash_keys(call->context->arena, call->args[0]);
    for (size_t i = 0; i < call->row_count; i++) {
        Filter *filter = filter_of(call, states, groups[i]);
        for (size_t j = 0; j < filter->hash_count; j++) {
            size_t bit = bit_of(filter, hashes[i], j);
            filter->cells[bit / CELL_BITS] |= (uint8_t)(1 << bit % CELL_BITS);
        }
    }
    return true;
}

static bool build_save(Call *call, void *const *states, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        const Filter *filter = states[i];
        out->texts[i] =
            filter->cells ? (Str){(const char *)filter->cells, filter->cell_count} : STR_EMPTY;
    }
    return true;
}

static bool build_merge(Call *call, States states, const uint32_t *groups)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str saved = call->args[0]->texts[i];
        uint8_t *cells = filter_of(call, states, groups[i])->cells;
        for (size_t j = 0; j < saved.size; j++)
            cells[j] |= (uint8_t)saved.data[j];
    }
    return true;
}

static bool build_finish(Call *call, void *const *states, Vector *out)
{
    const Filter *shape = call->bound->data;
    for (size_t i = 0; i < call->row_count; i++) {
        const uint8_t *cells = ((const Filter *)states[i])->cells;
        Buffer text = {0};
        buffer_printf(&text, "%s%zu:", magic, shape->hash_count);
        for (size_t j = 0; j < shape->cell_count; j++)
            buffer_add_byte(&text, CELL_ZERO + (cells ? cells[j] : 0));
        buffer_add_byte(&text, '.');
        out->texts[i] = buffer_finish(&text, call->context->arena);
    }
    return true;
}

static const Aggregate building = {sizeof(Filter), build_update, build_save, build_merge,
                                   build_finish};

/* ---- Testing ---- */

static bool bind_test(Binding *binding)
{
    if (binding->option_count != 1)
        return error_set(binding->error,
                         "Bloom needs in DEFINE the path where BuildBloom's result is stored");
    binding->bound.data = path_resolve(binding->arena, binding->directory, binding->options[0]);
    return true;
}

/* The cells stay text. */
static bool parse_filter(Str text, Filter *filter)
{
    if (!str_starts_with(text, magic) || !str_ends_with(text, "."))
        return false;
    char *colon;
    filter->hash_count = strtoul(text.data + strlen(magic), &colon, 10);
    if (*colon != ':' || filter->hash_count - 1 >= MOST_HASHES)
        return false;
    filter->cells = (uint8_t *)colon + 1;
    filter->cell_count = (size_t)(str_end(text) - colon) - 2;
    for (size_t i = 0; i < filter->cell_count; i++)
        if ((uint8_t)(filter->cells[i] - CELL_ZERO) >> CELL_BITS)
            return false;
    return filter->cell_count;
}

/* Not before the first row, since an earlier STORE of the script may be what writes it. */
static bool load_filter(Context *context, const char *location, Filter *filter)
{
    Arena *arena = context->arena;
    Strings patterns = {&location, 1, 1};
    InputFiles files = {0};
    if (!listing_expand(arena, &patterns, &files, context->error))
        return false;
    size_t found = 0;
    for (size_t i = 0; i < files.count; i++) {
        Str text;
        if (!file_read_whole(context->lasting, files.items[i].path, &text, context->error))
            return false;
        if (text.size && (found++ || !parse_filter(str_trim(text), filter))) {
            error_set(context->error, "\"%s\" does not hold exactly one Bloom filter of Trotter's",
                      path_shown(location));
            return error_hint(
                context->error,
                "Build it again with BuildBloom after GROUP ALL, and STORE it with PigStorage.");
        }
    }
    if (!found) /* GROUP ALL of no keys gives no row. */
        *filter = (Filter){1, 1, (uint8_t *)"0"};
    return true;
}

static bool test_keys(Call *call, Vector *out)
{
    Context *context = call->context;
    Filter *filter = context_local(context, call->bound, sizeof *filter);
    if (!filter->cells && !load_filter(context, call->bound->data, filter))
        return false;
    const XXH128_hash_t *hashes = hash_keys(
        context->arena, vector_tuple(context->arena, call->args, call->arg_count, call->row_count));
    for (size_t i = 0; i < call->row_count; i++) {
        bool passes = true;
        for (size_t j = 0; j < filter->hash_count && passes; j++) {
            size_t bit = bit_of(filter, hashes[i], j);
            passes = (filter->cells[bit / CELL_BITS] - CELL_ZERO) >> bit % CELL_BITS & 1;
        }
        out->booleans[i] = passes;
    }
    return true;
}

const Function bloom_functions[] = {
    {"BuildBloom", "(bag) -> bytearray", NULL, FUNCTION_NEVER_FAILS | FUNCTION_TAKES_OPTIONS,
     "A Bloom filter of the tuples. DEFINE gives a hash, the number of keys and the rate of false "
     "positives.",
     bind_build, &building},
    {"Bloom", "(any, any...) -> boolean", test_keys, FUNCTION_SEES_NULLS | FUNCTION_TAKES_OPTIONS,
     "Whether the key may be in the filter that is stored at the path which DEFINE gives.",
     bind_test},
    {.summary = "Bloom filters"},
};
