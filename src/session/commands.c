/* Grunt's commands, apart from those on files and scripts. */
#include "base/secrets.h"
#include "data/number_parse.h"
#include "io/file.h"
#include "session/shell.h"
#include "session/state.h"
#include "syntax/parser.h"

static bool print_buffer(Session *session, Buffer *text)
{
    secrets_mask(text->data, text->size);
    bool ok = session_print(session, buffer_str(text));
    buffer_free(text);
    return ok;
}

bool session_check_property(const char *key, const char *value, Error *error)
{
    int64_t count;
    Zone zone;
    if (strcmp(key, "default_parallel") == 0 &&
        (!parse_exact_long(str_of(value), &count) || count > MOST_PARALLEL))
        return error_set(error, "default_parallel must be a whole number up to %d, not '%s'",
                         MOST_PARALLEL, value);
    if (strcmp(key, "debug") == 0 && strcmp(value, "on") != 0 && strcmp(value, "off") != 0)
        return error_set(error, "debug must be on or off, not '%s'", value);
    return strcmp(key, "pig.datetime.default.tz") != 0 || zone_find(value, &zone) ||
           error_set(error, "there is no time zone named '%s'", value);
}

/* `key` is NULL for all. */
static bool print_properties(Session *session, const char *key)
{
    Buffer text = {0};
    for (size_t i = 0; i < session->reported.properties.count; i++) {
        Property property = session->reported.properties.items[i];
        if (!key || strcmp(key, property.key) == 0)
            buffer_printf(&text, "%s=%s\n", property.key, property.value);
    }
    if (key && !text.size)
        buffer_printf(&text, "%s is not defined\n", key);
    return print_buffer(session, &text);
}

/* SET [ key [ [ "=" ] value ] ] */
static bool set_property(Session *session, const Statement *command)
{
    Arena *arena = &session->handover->arena;
    Error *error = &session->error;
    const Span *words = command->words.items;
    size_t count = command->words.count;
    if (count > 2U + (count > 2 && str_is(span_text(words[1]), "="))) {
        error_at(error, words[2], "SET takes a key and one value");
        return error_hint(error, "Put a value that holds spaces in single quotes.");
    }
    const char *key = count ? parse_word_text(arena, words[0], error) : NULL;
    if (count < 2)
        return (key || !count) && print_properties(session, key);
    const char *value = key ? parse_word_text(arena, words[count - 1], error) : NULL;
    if (!value || !session_check_property(key, value, error))
        return error_place(error, words[count - 1]);
    settings_set(arena, &session->reported, key, value);
    if (strcmp(key, "udf.import.list") == 0) /* Pig reads it at start-up only. */
        return true;
    settings_set(arena, &session->options.settings, key, value);
    if (session->only_checks && !session->has_run_outputs)
        LIST_ADD(arena, session->handover->early_properties, (Property){key, value});
    return true;
}

/* As in Pig, single quotes are dropped, so that `sh 'a; b'` runs two commands. */
static bool run_shell(Session *session, const Frame *frame, const Statement *command)
{
    Buffer text = {0};
    bool deletes = false, ok = command->words.count ||
                               error_at(&session->error, command->span, "sh takes a command");
    for (size_t i = 0; i < command->words.count && ok; i++) {
        Str word = span_text(command->words.items[i]);
        ok = !deletes ||
             script_check_deleted(&frame->script, command->words.items[i], &session->error);
        deletes |= str_is(word, "rm") || str_ends_with(word, "/rm") || str_starts_with(word, "-rm");
        for (const char *c = word.data - (i > 0); c < str_end(word); c++)
            if (c < word.data || *c != '\'')
                buffer_add_byte(&text, c < word.data ? ' ' : *c);
    }
    const char *line = buffer_finish(&text, &session->arena).data;
    if (!ok || !session_run_pending(session))
        return false;
    if (session->only_checks)
        forecast_forget(&session->forecast);
    return session->only_checks || session_must_stop(session) ||
           shell_run(&session->arena, "sh", line, NULL, &session->error) ||
           session_fail(session, EXIT_IO);
}

static bool print_aliases(Session *session)
{
    const Planner *planner = &session->planner;
    Buffer text = {0};
    const char *separator = "";
    buffer_add_text(&text, "aliases: [");
    for (const Alias *alias = planner->aliases.items;
         alias < planner->aliases.items + planner->aliases.count; alias++) {
        if (*alias->name != '@' && planner_find_alias(planner, alias->name) == alias) {
            buffer_printf(&text, "%s%s", separator, alias->name);
            separator = ", ";
        }
    }
    buffer_add_text(&text, "]\n");
    return print_buffer(session, &text);
}

static bool print_history(Session *session, const Statement *command)
{
    bool numbered = !command->words.count || !str_is(span_text(command->words.items[0]), "-n");
    Buffer text = {0};
    for (size_t i = 0; i < session->names.history.count; i++) {
        if (numbered)
            buffer_printf(&text, "%zu   ", i + 1);
        buffer_printf(&text, "%.*s\n", STR_ARGS(span_text(session->names.history.items[i])));
    }
    return print_buffer(session, &text);
}

static const char help[] =
    "Relations:  DUMP r, DESCRIBE r, EXPLAIN r, ILLUSTRATE r, aliases, history [-n]\n"
    "Files:      cat, cd, pwd, ls, mkdir, cp, mv, rm, rmf, copyFromLocal, copyToLocal, fs "
    "-COMMAND\n"
    "Scripts:    exec|run [-param NAME=VALUE] [-param_file FILE] SCRIPT, IMPORT 'file', REGISTER\n"
    "Others:     SET [KEY [VALUE]], sh COMMAND, quit\n";

/* The commands that the -script of EXPLAIN or ILLUSTRATE does not pass over. */
static bool shapes_plan(const Statement *command)
{
    CommandKind kind = command->command;
    return (kind == COMMAND_SET && command->words.count > 1) || kind == COMMAND_EXEC ||
           kind == COMMAND_RUN || kind == COMMAND_CD || kind == COMMAND_QUIT;
}

bool run_command(Session *session, Frame *frame, const Statement *command)
{
    if (session->inspected && !shapes_plan(command))
        return true;
    switch (command->command) {
    case COMMAND_SET: return set_property(session, command);
    case COMMAND_SH: return run_shell(session, frame, command);
    case COMMAND_EXEC:
    case COMMAND_RUN: return call_script(session, frame, command);
    case COMMAND_ALIASES: return print_aliases(session);
    case COMMAND_HISTORY: return print_history(session, command);
    case COMMAND_HELP: return session_print(session, str_of(help));
    case COMMAND_QUIT: return frame->has_quit = true;
    case COMMAND_CLEAR:             /* There is no screen to clear, */
    case COMMAND_KILL: return true; /* and no job outlives its statement. */
    case COMMAND_EXPLAIN:
    case COMMAND_ILLUSTRATE: return run_inspection(session, frame, command);
    case COMMAND_SQL:
        return error_at(&session->error, command->span, "%s is not supported yet",
                        command_names[command->command]);
    default: return run_file_command(session, frame, command);
    }
}
