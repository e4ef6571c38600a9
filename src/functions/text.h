/* What the families of text functions share. */
#pragma once

#include "functions/function.h"
#include "functions/regex.h"

typedef LIST(Str) Texts;

/* NULL unless the argument is a constant text. */
static inline const Str *constant_text(const Binding *binding, size_t arg)
{
    const Value *constant = binding->args[arg].constant;
    return constant && kind_is_text(constant->kind) ? &constant->text : NULL;
}

/* For text that is padded, which is faster to copy. */
static ALWAYS_INLINE void add_padded(Buffer *out, Str text)
{
    copy_padded(buffer_reserve(out, text.size), text.data, text.size);
    out->size += text.size;
}

/* Takes over the array. A text whose `data` is NULL becomes null. */
Vector *vector_of_texts(Arena *arena, Str *texts, size_t count);
/* Points the results at their parts of `written`, given their sizes, and frees the buffer. */
void texts_from_buffer(Arena *arena, Buffer *written, Vector *out);

/* For REPLACE and STRSPLIT, whose second argument is a pattern that gives null if it is malformed:
 * the first compiles it if it is a constant. The second leaves a note, and NULL in `*regex`, for a
 * malformed one. */
void bind_lenient_pattern(Binding *binding, const Regex **regex);
MUST_USE bool lenient_pattern(Context *context, Str pattern, const Regex **regex);
