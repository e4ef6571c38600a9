/* The files of -dryrun. */
#include "io/file.h"
#include "session/state.h"

#include <stdlib.h>

static int compare_renamings(const void *a, const void *b)
{
    uint32_t x = ((const Renaming *)a)->span.offset, y = ((const Renaming *)b)->span.offset;
    return (x > y) - (x < y);
}

void expanded_add(Session *session, const Frame *frame, const Statement *statement)
{
    Span whole = statement->whole;
    size_t done = whole.offset;
    MacroCall *call = frame->call;
    if (call && call->renamings.count)
        qsort(call->renamings.items, call->renamings.count, sizeof(Renaming), compare_renamings);
    for (size_t i = 0; call && i < call->renamings.count; i++) {
        Renaming renaming = call->renamings.items[i];
        if (renaming.span.offset < done)
            continue;
        buffer_add_str(&session->expanded,
                       span_text(span_of(whole.source, done, renaming.span.offset)));
        buffer_add_text(&session->expanded, renaming.name);
        done = renaming.span.offset + renaming.span.size;
    }
    buffer_add_str(&session->expanded,
                   span_text(span_of(whole.source, done, whole.offset + whole.size)));
    buffer_add_text(&session->expanded, strchr(";{", str_end(span_text(whole))[-1]) ? "\n" : ";\n");
}

bool expanded_write(Session *session, const char *name, const char *ending, Str text)
{
    return session_write_file(session, arena_printf(&session->arena, "%s.%s", name, ending), text);
}
