/* REGISTER, of jars and of files of functions. */
#include "io/file.h"
#include "session/state.h"
#include "syntax/outline.h"
#include "syntax/parser.h"

/* The first pass leaves alone a jar that an earlier command may yet build, or build again. */
static void register_jar(Session *session, const char *path)
{
    const Forecast *forecast = &session->forecast;
    const char *pattern = path_resolve(&session->arena, session->home, path);
    if (session->only_checks &&
        (forecast_may_write(forecast, pattern, true) ||
         (forecast->changes.count && forecast_presence(forecast, pattern, true) == PATH_UNCERTAIN)))
        session->awaits_jar = true;
    else
        jars_register(session->planner.jars, session->home, path);
    journal_add(&session->planner, (JournalEntry){JOURNAL_JAR, {.text = path}, session->home});
}

void register_ahead(Session *session, const Frame *frame)
{
    const Source *source = frame->script.source;
    Outline outline = {span_of(source, frame->next_offset, source->text.size)};
    for (Token token; (token = outline_next(&outline)).kind != TOKEN_END;) {
        if (outline_at_body(&outline, token))
            return;
        if (!outline.command || outline.command == COMMAND_SET ||
            token.span.offset != outline.first.span.offset)
            continue;
        Parser parser = parser_start(&session->arena, source, &(Error){0});
        Statement statement;
        parser_seek(&parser, token.span.offset);
        if (outline.command != COMMAND_REGISTER || !parse_statement(&parser, &statement))
            return;
        if (!statement.function.name)
            register_jar(session, statement.text);
    }
}

bool register_file(Session *session, const Statement *statement)
{
    if (!statement->function.name) {
        register_jar(session, statement->text);
        return true;
    }
    const char *path = path_resolve(&session->arena, session->home, statement->text);
    if (session->only_checks && forecast_may_write(&session->forecast, path, true) &&
        !path_exists(path))
        return session->only_parses = true;
    if (session->options.goal != GOAL_EXPAND &&
        !registry_add_file(session->handover->registry, path, statement->function.name,
                           statement->name, session->home, &session->error))
        return false;
    journal_add(&session->planner, (JournalEntry){JOURNAL_CODE_FILE, *statement, session->home});
    return true;
}
