/* Which aliases the text that is still to run reads before it assigns them. */
#include "session/control.h"

typedef struct {
    const Planner *planner;
    Arena *arena;
    uint8_t *flags;
    Strings assigned; /* for certain, on the way to the text being read */
    const Frame *frame;
    uint8_t when;
} Reading;

static bool is_name_part(Token token)
{
    return token.kind == TOKEN_WORD || (token.kind == TOKEN_SYMBOL && *token.text.data == '$');
}

/* The alias that the tokens from `*token` on spell, such as by_$key. Leaves `*token` after them. */
static const char *read_name(const Reading *reading, Outline *outline, Token *token)
{
    Buffer name = {0};
    bool is_parameter = false;
    size_t end;
    do {
        Str text = token->text;
        if (*text.data == '$' && text.size > 1) /* ${name} */
            text = (Str){text.data + 2, text.size - 3};
        const ParameterScope *parameter =
            is_parameter || *token->text.data == '$'
                ? parameters_find(reading->frame->script.parameters, text)
                : NULL;
        if (!(is_parameter = token_is(*token, "$")))
            buffer_add_str(&name, parameter ? parameter->value : text);
        end = token_end(*token);
        *token = outline_next(outline);
    } while (token->span.offset == end && is_name_part(*token));
    Str whole = buffer_finish(&name, reading->arena);
    return reading->frame->call ? macro_call_alias(reading->frame->call, reading->arena, whole)
                                : whole.data;
}

static void note_read(Reading *reading, const char *name)
{
    for (size_t i = reading->assigned.count; i--;)
        if (strcmp(reading->assigned.items[i], name) == 0)
            return;
    const Alias *alias = planner_find_alias(reading->planner, name);
    if (alias)
        reading->flags[alias->node->id] |= reading->when;
}

static void read_text(Reading *reading, Span text, uint8_t when)
{
    Arena *arena = reading->arena;
    Outline outline = {text};
    Strings targets = {0};    /* of the statement, which count from its end */
    LIST(size_t) outer = {0}; /* how many were assigned before each open brace */
    bool at_start = true;     /* only names and commas so far */
    reading->when = when;
    for (Token token = outline_next(&outline); token.kind != TOKEN_END;) {
        if (is_name_part(token)) {
            bool splits = token_is(outline.first, "split");
            const char *name = read_name(reading, &outline, &token);
            at_start &= token_is(token, "=") || token_is(token, ",");
            if (at_start || (splits && (token_is(token, "if") || token_is(token, "otherwise"))))
                LIST_ADD(arena, targets, name);
            else
                note_read(reading, name);
            continue;
        }
        bool opens = token_is(token, "{"), closes = token_is(token, "}");
        bool ends = opens || closes || token_is(token, ";");
        /* A statement with a nested block assigns at the brace that opens it. */
        for (; ends && targets.count; targets.count--)
            LIST_ADD(arena, reading->assigned, targets.items[targets.count - 1]);
        if (opens)
            LIST_ADD(arena, outer, reading->assigned.count);
        if (closes && outer.count)
            reading->assigned.count = outer.items[--outer.count];
        if (opens)
            outline.taken = 0;
        at_start = ends || (at_start && token_is(token, ","));
        token = outline_next(&outline);
    }
}

/* The next round may not come, so what it assigns does not count for the text after the loop. */
static void read_next_round(Reading *reading, const Statement *loop, bool is_in_round)
{
    size_t assigned_count = reading->assigned.count;
    if (loop->condition && is_in_round)
        read_text(reading, loop->condition->span, READ_LATER);
    read_text(reading, loop->body, READ_NEXT_ROUND);
    if (loop->condition)
        read_text(reading, loop->condition->span, READ_NEXT_ROUND);
    reading->assigned.count = assigned_count;
}

void find_reads(const Session *session, Arena *arena, uint8_t *flags)
{
    Reading reading = {&session->planner, arena};
    reading.flags = flags;
    for (const Frame *frame = session->frame; frame; frame = frame->outer) {
        const Source *source = frame->script.source;
        reading.frame = frame;
        if (frame->loop && frame->loop->done_count + 1 < frame->loop->most_count)
            read_next_round(&reading, frame->loop->statement, frame != session->frame);
        read_text(&reading, span_of(source, frame->next_offset, source->text.size), READ_LATER);
    }
}
