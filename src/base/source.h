/* Script text and places in it.
 *
 * Text that was made from other text, as by substituting parameters, keeps a map back to it, so
 * that a message always shows the line that the user wrote. */
#pragma once

#include "base/buffer.h"

typedef struct Source Source;

typedef struct {
    const Source *source; /* NULL for no place */
    uint32_t offset, size;
} Span;

typedef struct {
    uint32_t offset; /* in the derived text; the segment runs to the next one */
    Span origin;
    bool copied; /* byte for byte; otherwise all of it stands for the whole origin */
} SourceSegment;

struct Source {
    const char *name;
    Str text;                     /* ends in a zero byte */
    LIST(SourceSegment) segments; /* empty for what the user wrote */
    Span caller;                  /* the statement that asked for this text, if any */
    const char *caller_note;      /* such as "in the macro called here" */
};

Source *source_new(Arena *arena, const char *name, Str text);

/* Derives a text piece by piece. Start with {.arena = arena}. */
typedef struct {
    Arena *arena;
    Buffer text;
    Source source;
} SourceBuilder;

void source_copy(SourceBuilder *builder, Span from);
void source_replace(SourceBuilder *builder, Span replaced, Str text);
Source *source_finish(SourceBuilder *builder, const char *name);

static inline Str span_text(Span span)
{
    return (Str){span.source->text.data + span.offset, span.size};
}
static inline Span span_of(const Source *source, size_t start, size_t end)
{
    return (Span){source, (uint32_t)start, (uint32_t)(end - start)};
}

typedef struct {
    const char *name;
    size_t line, column; /* from 1; columns count characters */
    Str line_text;
    Str marked; /* the part of the line that the span covers */
} Place;

/* The same place in the text that the user wrote. */
Span span_written(Span span);
Place span_place(Span span);
/* Writes "file:line:column: LABEL: message", the line and a caret; then the same for its callers.
 */
void span_report(Span span, const char *label, const char *message, Buffer *out);
