/* Measuring, cutting, joining and searching text. Positions count UTF-16 units, as in Java. */
#include "functions/characters.h"
#include "functions/text.h"

#include "data/map_text.h"
#include "data/value.h"
#include "functions/aggregates.h"

static Vector *sizes_of(void *arena, Vector *values, const Type *type)
{
    Vector *sizes = vector_new(arena, KIND_LONG, values->count);
    int64_t *restrict size = sizes->longs;
    size_t count = values->count;
    if (values->kind == KIND_MAP)
        values = vector_parsed_map(arena, values);
    if (values->kind == KIND_CHARARRAY) {
        for (size_t i = 0; i < count; i++)
            size[i] = (int64_t)text_length(values->texts[i]);
    } else if (values->kind == KIND_BYTES) {
        for (size_t i = 0; i < count; i++)
            size[i] = (int64_t)values->texts[i].size;
    } else if (values->kind == KIND_TUPLE || !kind_is_complex(values->kind)) {
        for (size_t i = 0; i < count; i++)
            size[i] = values->kind == KIND_TUPLE ? (int64_t)values->child_count : 1;
    } else {
        for (size_t i = 0; i < count; i++)
            size[i] = values->ranges[i].size;
    }
    return sizes;
}

static bool size(Call *call, Vector *out)
{
    Arena *arena = call->context->arena;
    Vector *values = call->args[0];
    *out = values->kind == KIND_ANY
               ? *vector_by_kind(arena, values, type_of(KIND_LONG), sizes_of, arena)
               : *sizes_of(arena, values, NULL);
    return true;
}

static bool bind_size(Binding *binding)
{
    if (binding->args[0].type->kind == KIND_BAG) /* As an aggregate, it needs no bag to be built. */
        return function_resolve(builtin_families, "COUNT_STAR", binding);
    return binding->args[0].type->kind != KIND_DATETIME ||
           error_set(binding->error, "SIZE does not take (datetime)");
}

static bool length(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++)
        out->ints[i] = (int32_t)text_length(call->args[0]->texts[i]);
    return true;
}

static bool concat(Call *call, Vector *out)
{
    size_t total = PADDING, count = call->row_count, arg_count = call->arg_count;
    const Str **parts = NEW_ARRAY(call->context->arena, const Str *, arg_count);
    for (size_t arg = 0; arg < arg_count; arg++) {
        parts[arg] = call->args[arg]->texts;
        for (size_t i = 0; i < count; i++)
            total += parts[arg][i].size;
    }
    char *to = arena_allocate(call->context->arena, total);
    for (size_t i = 0; i < count; i++) {
        const char *start = to;
        for (size_t arg = 0; arg < arg_count; arg++)
            to = copy_padded(to, parts[arg][i].data, parts[arg][i].size);
        out->texts[i] = str_between(start, to);
    }
    return true;
}

static bool substring(Call *call, Vector *out)
{
    static const Cause outside = {"SUBSTRING gave null, as its start is negative or past its end",
                                  "Test the SIZE of the text first if that is not meant."};
    const Str *texts = call->args[0]->texts;
    const int32_t *starts = call->args[1]->ints, *ends = call->args[2]->ints;
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = texts[i];
        int64_t from = starts[i], to = MIN(ends[i], (int64_t)text.size);
        bool is_ascii = to < 0 || text_is_ascii((Str){text.data, (size_t)to});
        if (UNLIKELY(!is_ascii))
            to = MIN(to, (int64_t)count_units(text));
        if (UNLIKELY(from < 0 || from > to)) {
            vector_set_null(out, i);
            if (!context_note(call->context, &outside, value_text(KIND_CHARARRAY, text)))
                return false;
        } else {
            out->texts[i] = is_ascii
                                ? (Str){text.data + from, (size_t)(to - from)}
                                : text_slice(call->context->arena, text, (size_t)from, (size_t)to);
        }
    }
    return true;
}

static bool trim(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++)
        out->texts[i] = str_trim(call->args[0]->texts[i]);
    return true;
}

static bool trim_left(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i];
        while (text.size && text.data[0] == ' ')
            text = str_from(text, 1);
        out->texts[i] = text;
    }
    return true;
}

static bool trim_right(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i];
        while (text.size && text.data[text.size - 1] == ' ')
            text.size--;
        out->texts[i] = text;
    }
    return true;
}

static ALWAYS_INLINE int32_t position_of(Str text, size_t offset)
{
    return offset == NOT_FOUND ? -1 : (int32_t)text_length((Str){text.data, offset});
}

static bool index_of(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i], wanted = call->args[1]->texts[i];
        size_t from = call->arg_count > 2 ? (size_t)MAX(call->args[2]->ints[i], 0) : 0;
        size_t offset = MIN(from, text.size);
        if (from && !text_is_ascii((Str){text.data, offset})) {
            offset = text_offset(text, from);
            if (offset < text.size && count_units((Str){text.data, offset}) < from)
                offset += 4; /* It starts within a surrogate pair. */
        }
        out->ints[i] = position_of(text, text_find(text, offset, wanted));
    }
    return true;
}

static bool last_index_of(Call *call, Vector *out)
{
    const Str *texts = call->args[0]->texts;
    for (size_t i = 0; i < call->row_count; i++)
        out->ints[i] = position_of(texts[i], text_find_last(texts[i], call->args[1]->texts[i]));
    return true;
}

static ALWAYS_INLINE bool test_ends(Call *call, Vector *out, bool at_end)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i], wanted = call->args[1]->texts[i];
        out->booleans[i] =
            wanted.size <= text.size &&
            str_compare((Str){at_end ? str_end(text) - wanted.size : text.data, wanted.size},
                        wanted) == 0;
    }
    return true;
}

static bool starts_with(Call *call, Vector *out) { return test_ends(call, out, false); }
static bool ends_with(Call *call, Vector *out) { return test_ends(call, out, true); }

static bool reverse(Call *call, Vector *out)
{
    for (size_t i = 0; i < call->row_count; i++) {
        Str text = call->args[0]->texts[i];
        char *reversed = arena_allocate(call->context->arena, text.size);
        for (size_t at = 0, bytes; at < text.size; at += bytes) {
            bytes = text.data[at] & 0x80 ? character_at(text, at).size : 1;
            for (size_t j = 0; j < bytes; j++)
                reversed[text.size - at - bytes + j] = text.data[at + j];
        }
        out->texts[i] = (Str){reversed, text.size};
    }
    return true;
}

static bool stuff(Call *call, Vector *out)
{
    static const Cause outside = {
        "Stuff was given a position outside its text, or a negative or null number"};
    Arena *arena = call->context->arena;
    Vector *const *args = call->args;
    for (size_t i = 0; i < call->row_count; i++) {
        if (!args[0]->valid[i]) {
            vector_set_null(out, i);
            continue;
        }
        Str text = args[0]->texts[i];
        size_t units = text_length(text);
        double at = args[1]->doubles[i], count = args[2]->doubles[i];
        if (!(args[1]->valid[i] && args[2]->valid[i] && at >= 0 && at < (double)units &&
              count >= 0))
            return context_fail(call->context, &outside, value_text(KIND_CHARARRAY, text));
        size_t start = (size_t)at, end = start + (size_t)MIN(count, (double)(units - start));
        out->texts[i] = text_join(arena,
                                  (Str[]){text_slice(arena, text, 0, start), args[3]->texts[i],
                                          text_slice(arena, text, end, units)},
                                  3);
    }
    return true;
}

const Function substring_functions[] = {
    {"SIZE", "(any) -> long", size, FUNCTION_NEVER_FAILS,
     "The UTF-16 units of a chararray, the bytes of a bytearray, the fields of a tuple, the tuples "
     "of a bag or the keys of a map; 1 for a number.",
     bind_size},
    {"SIZE", "({...}) -> long", .flags = FUNCTION_NEVER_FAILS | FUNCTION_NEEDS_A_TYPE,
     .aggregate = &counting},
    {"CONCAT", "(chararray, chararray, chararray...) -> chararray", concat, FUNCTION_NEVER_FAILS,
     "Joins the texts; null if any is null."},
    {"CONCAT", "(bytearray, bytearray, bytearray...) -> bytearray", concat, FUNCTION_NEVER_FAILS},
    {"SUBSTRING", "(chararray, int, int) -> chararray", substring, 0,
     "From the first position, counted from 0, up to the second or the end; null if the first is "
     "negative or lies beyond that."},
    {"TRIM", "(chararray) -> chararray", trim, FUNCTION_NEVER_FAILS,
     "Without spaces and control characters at either end."},
    {"LTRIM", "(chararray) -> chararray", trim_left, FUNCTION_NEVER_FAILS,
     "Without spaces at the start."},
    {"RTRIM", "(chararray) -> chararray", trim_right, FUNCTION_NEVER_FAILS,
     "Without spaces at the end."},
    {"INDEXOF", "(chararray, chararray, int?) -> int", index_of, FUNCTION_NEVER_FAILS,
     "Where the second text first stands in the first, from the given position on, or -1."},
    {"LAST_INDEX_OF", "(chararray, chararray) -> int", last_index_of, FUNCTION_NEVER_FAILS,
     "Where the second text last stands in the first, or -1."},
    {"STARTSWITH", "(chararray, chararray) -> boolean", starts_with, FUNCTION_NEVER_FAILS,
     "Whether the first text starts with the second."},
    {"ENDSWITH", "(chararray, chararray) -> boolean", ends_with, FUNCTION_NEVER_FAILS,
     "Whether the first text ends with the second."},
    {PIGGYBANK "string.LENGTH", "(chararray) -> int", length, FUNCTION_NEVER_FAILS,
     "The number of UTF-16 units."},
    {PIGGYBANK "string.Reverse", "(chararray) -> chararray", reverse, FUNCTION_NEVER_FAILS,
     "The characters in reverse order."},
    {PIGGYBANK "string.Stuff", "(chararray, double, double, chararray) -> chararray", stuff,
     FUNCTION_SEES_NULLS, "From a position, replaces a number of characters with the last text."},
    {PIGGYBANK "string.SUBSTRING", "(chararray, int, int) -> chararray", substring, 0,
     "As SUBSTRING."},
    {PIGGYBANK "string.Trim", "(chararray) -> chararray", trim, FUNCTION_NEVER_FAILS, "As TRIM."},
    {PIGGYBANK "string.INDEXOF", "(chararray, chararray, int?) -> int", index_of,
     FUNCTION_NEVER_FAILS, "As INDEXOF."},
    {PIGGYBANK "string.LASTINDEXOF", "(chararray, chararray) -> int", last_index_of,
     FUNCTION_NEVER_FAILS, "As LAST_INDEX_OF."},
    {.summary = "Text"},
};
