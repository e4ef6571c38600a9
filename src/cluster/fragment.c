#include "cluster/fragment.h"

#include <glib.h>

/* These structs start with numbers, which travel as they are. */
#define PUT_NUMBERS(out, object, end) buffer_add(out, object, offsetof(__typeof__(*(object)), end))
#define GET_NUMBERS(in, object, end) get_bytes(in, object, offsetof(__typeof__(*(object)), end))

static void get_bytes(Message *in, void *to, size_t size)
{
    Str bytes = message_take(in, size);
    memcpy(to, bytes.data, bytes.size);
}

void fragment_put(Buffer *out, const Fragment *fragment)
{
    message_add_number(out, fragment->count);
    for (const Part *part = fragment->items; part < fragment->items + fragment->count; part++) {
        PUT_NUMBERS(out, part, files);
        put_files(out, &part->files);
        put_string(out, part->folder);
        PUT_NUMBERS(out, &part->route, keys);
        put_texts(out, &part->route.keys);
        message_add_number(out, part->inputs.count);
        for (size_t i = 0; i < part->inputs.count; i++)
            message_add_number(out, part->inputs.items[i]);
    }
}

Fragment fragment_get(Arena *arena, Message *in)
{
    Fragment fragment = {0};
    for (size_t n = message_number(in); n; n--) {
        Part part = {0};
        GET_NUMBERS(in, &part, files);
        part.files = get_files(arena, in);
        part.folder = get_string(in);
        GET_NUMBERS(in, &part.route, keys);
        part.route.keys = get_texts(arena, in);
        for (size_t count = message_number(in); count; count--)
            LIST_ADD(arena, part.inputs, message_number(in));
        LIST_ADD(arena, fragment, part);
    }
    return fragment;
}

void task_spec_put(Buffer *out, const TaskSpec *spec)
{
    PUT_NUMBERS(out, spec, split);
    put_files(out, &spec->split);
}

TaskSpec task_spec_get(Arena *arena, Message *in)
{
    TaskSpec spec = {0};
    GET_NUMBERS(in, &spec, split);
    spec.split = get_files(arena, in);
    return spec;
}

static void put_error(Buffer *out, const Sources *sources, const Error *error)
{
    put_string(out, error ? error->message : NULL);
    if (error) {
        put_string(out, error->hint);
        span_put(out, sources, error->span);
    }
}

static const Error *get_error(Arena *arena, Message *in, const Sources *sources, Arena *lasting)
{
    const char *message = get_string(in);
    if (!message)
        return NULL;
    Error *error = NEW(arena, Error);
    g_strlcpy(error->message, message, sizeof error->message);
    g_strlcpy(error->hint, get_string(in), sizeof error->hint);
    error->span = span_get(lasting, in, sources);
    return error;
}

void task_report_put(Buffer *out, const Sources *sources, const TaskReport *report)
{
    put_number(out, report->number);
    put_number(out, report->sent_bytes);
    put_number(out, report->processor_micros);
    put_error(out, sources, report->error);
    message_add_number(out, report->outcomes.count);
    for (size_t i = 0; i < report->outcomes.count; i++) {
        const PartOutcome *outcome = &report->outcomes.items[i];
        put_error(out, sources, outcome->error);
        put_number(out, outcome->row_count);
        put_number(out, outcome->reader_left);
        put_files(out, &outcome->written);
    }
    message_add_number(out, report->notes.count);
    for (size_t i = 0; i < report->notes.count; i++) {
        const Note *note = &report->notes.items[i];
        const char *texts[] = {note->cause->what, note->cause->remedy, note->subject, note->example,
                               note->origin.path};
        const uint64_t numbers[] = {note->count, note->piece, note->origin.offset,
                                    note->origin.lines_before};
        put_strings(out, texts, LENGTH(texts));
        buffer_add(out, numbers, sizeof numbers);
        span_put(out, sources, note->span);
    }
}

static const Cause *find_cause(Arena *lasting, Causes *causes, const char *what, const char *remedy)
{
    Cause cause = {g_intern_string(what), g_intern_string(remedy)};
    for (size_t i = 0; i < causes->count; i++)
        if (causes->items[i]->what == cause.what && causes->items[i]->remedy == cause.remedy)
            return causes->items[i];
    LIST_ADD(lasting, *causes, CLONE(lasting, &cause));
    return causes->items[causes->count - 1];
}

TaskReport task_report_get(Arena *arena, Message *in, const Sources *sources, Arena *lasting,
                           Causes *causes)
{
    TaskReport report = {get_number(in)};
    report.sent_bytes = get_number(in);
    report.processor_micros = get_number(in);
    report.error = get_error(arena, in, sources, lasting);
    for (size_t n = message_number(in); n; n--) {
        PartOutcome outcome = {get_error(arena, in, sources, lasting)};
        outcome.row_count = get_number(in);
        outcome.reader_left = get_number(in);
        outcome.written = get_files(arena, in);
        LIST_ADD(arena, report.outcomes, outcome);
    }
    for (size_t n = message_number(in); n; n--) {
        const char **texts = get_strings(arena, in).items;
        Note note = {find_cause(lasting, causes, texts[0], texts[1]),
                     .subject = g_intern_string(texts[2]), .example = texts[3],
                     .origin = {texts[4]}};
        note.count = get_number(in);
        note.piece = get_number(in);
        note.origin.offset = get_number(in);
        note.origin.lines_before = get_number(in);
        note.span = span_get(lasting, in, sources);
        LIST_ADD(arena, report.notes, note);
    }
    return report;
}
