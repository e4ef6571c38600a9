#include "functions/text.h"

#include "data/value.h"

void texts_from_buffer(Arena *arena, Buffer *written, Vector *out)
{
    const char *next = buffer_finish(written, arena).data;
    for (size_t i = 0; i < out->count; next += out->texts[i++].size)
        out->texts[i].data = next;
}

void bind_lenient_pattern(Binding *binding, const Regex **regex)
{
    Error ignored; /* It comes up again for the first row. */
    const Str *pattern = constant_text(binding, 1);
    *regex = pattern ? regex_compile(binding->arena, *pattern, REGEX_SEARCH, &ignored) : NULL;
}

bool lenient_pattern(Context *context, Str pattern, const Regex **regex)
{
    static const Cause malformed = {
        "a malformed pattern gave null",
        "It is a regular expression: put \\\\ before any of ( ) [ { * + ? that is meant as text."};
    return (*regex = regex_cached(context, pattern, REGEX_SEARCH)) ||
           context_note(context, &malformed, value_text(KIND_CHARARRAY, pattern));
}

Vector *vector_of_texts(Arena *arena, Str *texts, size_t count)
{
    Vector *vector = vector_new(arena, KIND_CHARARRAY, 0);
    uint8_t *valid = arena_allocate(arena, count);
    for (size_t i = 0; i < count; i++)
        if (!(valid[i] = texts[i].data != NULL))
            texts[i] = STR_EMPTY;
    vector->count = count;
    vector->valid = valid;
    vector->texts = texts;
    return vector;
}
