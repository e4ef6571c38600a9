#include "base/source.h"

#include "base/secrets.h"

Source *source_new(Arena *arena, const char *name, Str text)
{
    Source source = {.name = name, .text = {str_to_c(arena, text), text.size}};
    return CLONE(arena, &source);
}

static void add_segment(SourceBuilder *builder, Span origin, Str text, bool copied)
{
    SourceSegment segment = {(uint32_t)builder->text.size, origin, copied};
    LIST_ADD(builder->arena, builder->source.segments, segment);
    buffer_add_str(&builder->text, text);
}

void source_copy(SourceBuilder *builder, Span from)
{
    add_segment(builder, from, span_text(from), true);
}

void source_replace(SourceBuilder *builder, Span replaced, Str text)
{
    add_segment(builder, replaced, text, false);
}

Source *source_finish(SourceBuilder *builder, const char *name)
{
    builder->source.name = name;
    builder->source.text = buffer_finish(&builder->text, builder->arena);
    return CLONE(builder->arena, &builder->source);
}

/* The same place in the text that this one was made from. */
static Span span_origin(Span span)
{
    const SourceSegment *segment = span.source->segments.items;
    const SourceSegment *end = segment + span.source->segments.count;
    while (segment + 1 < end && segment[1].offset <= span.offset)
        segment++;
    Span origin = segment->origin;
    if (segment->copied) {
        uint32_t skipped = MIN(span.offset - segment->offset, origin.size);
        origin.offset += skipped;
        origin.size = MIN(span.size, origin.size - skipped);
    }
    return origin;
}

static size_t count_characters(Str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += (text.data[i] & 0xc0) != 0x80;
    return count;
}

Span span_written(Span span)
{
    while (span.source->segments.count)
        span = span_origin(span);
    return span;
}

Place span_place(Span span)
{
    span = span_written(span);
    Str text = span.source->text;
    const char *at = text.data + span.offset, *start = at, *end = at;
    while (start > text.data && start[-1] != '\n')
        start--;
    while (end < str_end(text) && *end != '\n' && *end != '\r')
        end++;
    return (Place){span.source->name,
                   1 + str_count(str_between(text.data, start), '\n'),
                   1 + count_characters(str_between(start, at)),
                   str_between(start, end),
                   {at, MIN(span.size, (size_t)(end - at))}};
}

/* Of a long line, only the part around the mark is shown. */
static void show_line(Place place, Buffer *out)
{
    enum { AROUND = 100 };
    const char *at = place.marked.data, *start = place.line_text.data,
               *end = str_end(place.line_text);
    if (at - start > AROUND)
        for (start = at - AROUND; (*start & 0xc0) == 0x80;)
            start++;
    if (end - at > AROUND)
        for (end = at + AROUND; (*end & 0xc0) == 0x80;)
            end++;
    Buffer line = {0};
    buffer_add_str(&line, place.line_text);
    secrets_mask(line.data, line.size);
    buffer_printf(out, "    %.*s\n    ", (int)(end - start),
                  line.data + (start - place.line_text.data));
    buffer_free(&line);
    for (const char *c = start; c < at; c++)
        if ((*c & 0xc0) != 0x80)
            buffer_add_byte(out, *c == '\t' ? '\t' : ' ');
    buffer_add_byte(out, '^');
    for (size_t n = count_characters(str_between(at, MIN(end, str_end(place.marked)))); n > 1; n--)
        buffer_add_byte(out, '~');
    buffer_add_byte(out, '\n');
}

void span_report(Span span, const char *label, const char *message, Buffer *out)
{
    Place place = span.source ? span_place(span) : (Place){0};
    if (span.source)
        buffer_printf(out, "%s:%zu:%zu: ", place.name, place.line, place.column);
    size_t start = out->size;
    buffer_printf(out, "%s: %s\n", label, message);
    secrets_mask(out->data + start, out->size - start);
    if (!span.source)
        return;
    show_line(place, out);
    while (!span.source->caller.source && span.source->segments.count)
        span = span_origin(span);
    if (span.source->caller.source)
        span_report(span.source->caller, "from", span.source->caller_note, out);
}
