#include "data/context.h"

#include "data/print.h"
#include "io/file.h"

static Note *find_note(const Notes *notes, const Note *like)
{
    for (Note *note = notes->items, *end = note + notes->count; note != end; note++)
        if (note->cause == like->cause && note->span.source == like->span.source &&
            note->span.offset == like->span.offset && note->subject == like->subject)
            return note;
    return NULL;
}

static void set_example(Note *note, const Context *context, Value example)
{
    const Origin *origin = &context->origin;
    note->piece = context->piece;
    note->example = example.kind == KIND_NULL ? NULL : value_shown(context->lasting, example);
    if (origin->path && kind_is_text(example.kind) &&
        (uintptr_t)example.text.data - (uintptr_t)origin->text.data <= origin->text.size) {
        note->origin = *origin;
        note->origin.lines_before +=
            str_count(str_between(origin->text.data, example.text.data), '\n');
    }
}

static void describe(const Note *note, Error *error)
{
    Buffer text = {0};
    buffer_add_text(&text, note->cause->what);
    if (note->count > 1)
        buffer_printf(&text, " (%llu times%s)", (unsigned long long)note->count,
                      note->example ? "; the first follows" : "");
    if (note->example)
        buffer_printf(&text, ": '%s'", note->example);
    if (note->subject)
        buffer_printf(&text, " in the field %s", note->subject);
    if (note->origin.path) {
        uint64_t line = 1 + note->origin.lines_before +
                        file_count_lines(note->origin.path, note->origin.offset);
        buffer_printf(&text, " at %s:%llu", path_shown(note->origin.path),
                      (unsigned long long)line);
    }
    error_at(error, note->span, "%.*s", STR_ARGS(buffer_str(&text)));
    if (note->cause->remedy)
        error_hint(error, "%s", note->cause->remedy);
    buffer_free(&text);
}

static Note start_note(const Context *context, const Cause *cause)
{
    return (Note){.cause = cause, .span = context->span, .subject = context->subject, .count = 1};
}

bool context_fail(Context *context, const Cause *cause, Value example)
{
    Note note = start_note(context, cause);
    set_example(&note, context, example);
    describe(&note, context->error);
    return false;
}

bool context_note(Context *context, const Cause *cause, Value example)
{
    if (context->settings->strict)
        return context_fail(context, cause, example);
    Note note = start_note(context, cause), *known = find_note(&context->notes, &note);
    if (known) {
        known->count++;
    } else {
        set_example(&note, context, example);
        LIST_ADD(context->lasting, context->notes, note);
    }
    return true;
}

bool context_refuse(Context *context, const Cause *cause, Value example)
{
    if (context->settings->lenient)
        return context_note(context, cause, example);
    context_fail(context, cause, example);
    return error_hint(context->error, "%s With -lenient, Trotter goes on as Pig does.",
                      cause->remedy);
}

void *context_local(Context *context, const void *owner, size_t size)
{
    for (size_t i = 0; i < context->locals.count; i++)
        if (context->locals.items[i].owner == owner)
            return context->locals.items[i].state;
    LocalState local = {owner, arena_zeros(context->lasting, size, 16)};
    LIST_ADD(context->lasting, context->locals, local);
    return local.state;
}

static const char *copy_or_null(Arena *arena, const char *text)
{
    return text ? str_to_c(arena, str_of(text)) : NULL;
}

/* Each round of a loop has a text of its own, but the user wrote it once. */
static Note *find_written_note(const Notes *notes, const Note *like)
{
    const char *place = like->span.source ? span_text(span_written(like->span)).data : NULL;
    for (Note *note = notes->items, *end = note + notes->count; place && note != end; note++)
        if (note->cause == like->cause && note->span.source &&
            span_text(span_written(note->span)).data == place &&
            strcmp(note->subject ? note->subject : "", like->subject ? like->subject : "") == 0)
            return note;
    return find_note(notes, like);
}

void notes_merge(Arena *arena, Notes *into, const Notes *from)
{
    for (size_t i = 0; i < from->count; i++) {
        Note note = from->items[i], *known = find_written_note(into, &note);
        note.example = copy_or_null(arena, note.example);
        note.origin.path = copy_or_null(arena, note.origin.path);
        if (!known) {
            LIST_ADD(arena, *into, note);
            continue;
        }
        note.count = known->count += note.count;
        if (note.piece < known->piece && note.span.source == known->span.source)
            *known = note;
    }
}

void note_report(const Note *note, Buffer *out)
{
    Error text;
    describe(note, &text);
    error_report(&text, "note", out);
}
