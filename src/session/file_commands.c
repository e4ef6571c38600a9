/* Grunt's file commands, and those of `fs`, which differ in taking flags and globs.
 *
 * Each is a row of one table, which says what it does to its paths. The first pass forecasts that;
 * the second finds the paths and calls the row's function for each. */
#include "io/file.h"
#include "session/file_actions.h"
#include "session/state.h"

#include <stdlib.h>

typedef enum {
    EFFECT_READS, /* paths that must exist; without any, the working directory */
    EFFECT_CREATES,
    EFFECT_REMOVES,
    EFFECT_COPIES, /* to the last path */
    EFFECT_MOVES,
    EFFECT_ALTERS, /* the first word is no path */
} Effect;

typedef struct {
    const char *name; /* with a dash for those of fs */
    Effect effect;
    FileAction *action;
    const char *allowed, *implied; /* flags, a letter each */
    const char *usage;
} FileCommand;

static const FileCommand file_commands[] = {
    {"cat", EFFECT_READS, action_cat, "", "", "PATH..."},
    {"ls", EFFECT_READS, action_list, "", "", "[PATH]"},
    {"mkdir", EFFECT_CREATES, action_make_folder, "", "p", "PATH"},
    {"rm", EFFECT_REMOVES, action_remove, "", "r", "PATH..."},
    {"rmf", EFFECT_REMOVES, action_remove, "", "rf", "PATH..."},
    {"cp", EFFECT_COPIES, action_copy, "", "f", "SOURCE TARGET"},
    {"copyFromLocal", EFFECT_COPIES, action_copy, "", "f", "LOCAL_SOURCE TARGET"},
    {"copyToLocal", EFFECT_COPIES, action_copy, "", "f", "SOURCE LOCAL_TARGET"},
    {"mv", EFFECT_MOVES, action_move, "", "f", "SOURCE TARGET"},
    {"-cat", EFFECT_READS, action_cat, "", "", "PATH..."},
    {"-text", EFFECT_READS, action_cat, "", "z", "PATH..."},
    {"-head", EFFECT_READS, action_head, "", "", "FILE"},
    {"-tail", EFFECT_READS, action_head, "", "t", "FILE"},
    {"-ls", EFFECT_READS, action_list, "dhRC", "l", "[-d] [-R] [-C] [PATH...]"},
    {"-lsr", EFFECT_READS, action_list, "", "lR", "[PATH...]"},
    {"-du", EFFECT_READS, action_usage, "sh", "", "[-s] [PATH...]"},
    {"-dus", EFFECT_READS, action_usage, "", "s", "[PATH...]"},
    {"-count", EFFECT_READS, action_count, "", "", "PATH..."},
    {"-test", EFFECT_READS, action_test, "edfsz", "", "-e|-d|-f|-s|-z PATH"},
    {"-mkdir", EFFECT_CREATES, action_make_folder, "p", "", "[-p] PATH..."},
    {"-touchz", EFFECT_CREATES, action_touch, "", "z", "PATH..."},
    {"-touch", EFFECT_CREATES, action_touch, "", "", "PATH..."},
    {"-rm", EFFECT_REMOVES, action_remove, "rRf", "", "[-r] [-f] PATH..."},
    {"-rmr", EFFECT_REMOVES, action_remove, "f", "r", "PATH..."},
    {"-rmdir", EFFECT_REMOVES, action_remove, "", "d", "PATH..."},
    {"-cp", EFFECT_COPIES, action_copy, "fpd", "", "[-f] SOURCE... TARGET"},
    {"-put", EFFECT_COPIES, action_copy, "fpd", "", "[-f] LOCAL_SOURCE... TARGET"},
    {"-get", EFFECT_COPIES, action_copy, "fp", "", "[-f] SOURCE... LOCAL_TARGET"},
    {"-copyFromLocal", EFFECT_COPIES, action_copy, "fpd", "", "[-f] LOCAL_SOURCE... TARGET"},
    {"-copyToLocal", EFFECT_COPIES, action_copy, "fp", "", "[-f] SOURCE... LOCAL_TARGET"},
    {"-getmerge", EFFECT_COPIES, action_merge, "nl", "m", "[-nl] SOURCE... LOCAL_TARGET"},
    {"-appendToFile", EFFECT_COPIES, action_merge, "", "ma", "LOCAL_SOURCE... FILE"},
    {"-mv", EFFECT_MOVES, action_move, "", "", "SOURCE... TARGET"},
    {"-moveFromLocal", EFFECT_MOVES, action_move, "", "", "LOCAL_SOURCE... TARGET"},
    {"-chmod", EFFECT_ALTERS, action_change_mode, "R", "", "[-R] MODE PATH..."},
    {"-setrep", EFFECT_ALTERS, NULL, "Rw", "", "COUNT PATH..."},
};

typedef struct {
    Session *session;
    const FileCommand *command;
    bool is_fs;
    FileJob job;
    Strings paths;
} Invocation;

static const FileCommand *find_command(Session *session, const char *name, Span span)
{
    Suggestion suggestion = {.typed = name};
    for (const FileCommand *row = file_commands; row < file_commands + LENGTH(file_commands);
         row++) {
        if (strcmp(row->name, name) == 0)
            return row;
        if (*row->name == '-')
            suggestion_offer(&suggestion, row->name);
    }
    error_at(&session->error, span, "fs has no command %s", name);
    error_suggest(&session->error, &suggestion);
    return NULL;
}

/* Grunt's own commands take quotes as a part of the name. */
static const char *word_text(const Invocation *call, Span word)
{
    Str text = span_text(word);
    if (call->is_fs && text.size >= 2 && strchr("'\"", *text.data) &&
        str_end(text)[-1] == *text.data)
        text = (Str){text.data + 1, text.size - 2};
    return str_to_c(call->job.arena, text);
}

static bool fail_usage(const Invocation *call, Span span)
{
    return error_at(call->job.error, span, "%s%s takes %s", call->is_fs ? "fs " : "",
                    call->command->name, call->command->usage);
}

static bool is_local_side(const FileCommand *command, bool is_target)
{
    return strstr(command->usage, is_target ? "LOCAL_TARGET" : "LOCAL_SOURCE");
}

static bool read_words(Invocation *call, const Frame *frame, const Statement *statement)
{
    const FileCommand *command = call->command;
    FileJob *job = &call->job;
    job->flags = command->implied;
    for (size_t i = call->is_fs; i < statement->words.count; i++) {
        Span word = statement->words.items[i];
        const char *text = word_text(call, word);
        bool is_deleted = command->effect == EFFECT_REMOVES;
        if (is_deleted && !script_check_deleted(&frame->script, word, job->error))
            return false;
        if (call->is_fs && *text == '-' && !call->paths.count) {
            if (strcmp(text, "-skipTrash") == 0)
                continue;
            if (text[1 + strspn(text + 1, command->allowed)])
                return fail_usage(call, word);
            job->flags = arena_printf(job->arena, "%s%s", job->flags, text + 1);
        } else if (command->effect == EFFECT_ALTERS && !job->argument) {
            job->argument = text;
        } else if (!*text) {
            return fail_usage(call, word);
        } else {
            const char *directory = call->session->planner.directory;
            if (!path_is_local(directory) &&
                is_local_side(command, i + 1 == statement->words.count))
                directory = call->session->home;
            LIST_ADD(job->arena, call->paths, path_resolve(job->arena, directory, text));
        }
    }
    return true;
}

static bool read_paths(Invocation *call, const Frame *frame, const Statement *statement)
{
    const FileCommand *command = call->command;
    Strings *paths = &call->paths;
    /* An empty parameter may have left no word at all. */
    Span rest = statement->whole;
    rest.size += (uint32_t)strspn(str_end(span_text(rest)), " \t");
    if (!read_words(call, frame, statement) ||
        (command->effect == EFFECT_REMOVES && !paths->count &&
         !script_check_deleted(&frame->script, rest, call->job.error)))
        return false;
    if (!paths->count && strstr(command->usage, "[PATH"))
        LIST_ADD(call->job.arena, *paths, call->session->planner.directory);
    if (paths->count && (command->effect == EFFECT_COPIES || command->effect == EFFECT_MOVES))
        call->job.target = paths->items[--paths->count];
    return paths->count || fail_usage(call, statement->span);
}

static bool fail_missing(const Invocation *call, const char *path)
{
    return error_set(call->job.error, "'%s' does not exist", path_shown(path));
}

static void forecast_target(const Invocation *call, const char *source)
{
    Forecast *forecast = &call->session->forecast;
    const char *target = call->job.target;
    if (!job_has_flag(&call->job, 'm') && path_is_folder(target) &&
        forecast_presence(forecast, target, false) == PATH_PRESENT &&
        !forecast_may_write(forecast, target, true))
        target = path_resolve(forecast->arena, target, path_base_name(source));
    forecast_change(forecast, target, PATH_PRESENT);
}

/* Only a missing source of a copy or move stops the script before it starts: it is an input. */
static bool forecast(const Invocation *call)
{
    Session *session = call->session;
    Effect effect = call->command->effect;
    for (size_t i = 0; i < call->paths.count; i++) {
        const char *path = call->paths.items[i];
        Presence presence = call->job.target && session->options.goal == GOAL_RUN
                                ? forecast_presence(&session->forecast, path, call->is_fs)
                                : PATH_UNCERTAIN;
        if (presence == PATH_ABSENT || presence == PATH_UNREACHABLE)
            return presence == PATH_ABSENT && fail_missing(call, path);
        if (call->job.target)
            forecast_target(call, path);
        if (effect == EFFECT_REMOVES || effect == EFFECT_MOVES)
            forecast_change(&session->forecast, path, PATH_ABSENT);
        else if (effect == EFFECT_CREATES)
            forecast_change(&session->forecast, path,
                            call->command->action == action_make_folder ? PATH_FOLDER
                                                                        : PATH_PRESENT);
    }
    return true;
}

static bool perform(Invocation *call)
{
    FileJob *job = &call->job;
    Effect effect = call->command->effect;
    if (job->target && call->session->options.before_storing)
        call->session->options.before_storing();
    for (size_t i = 0; i < call->paths.count; i++) {
        const char *path = call->paths.items[i];
        size_t before = job->entries.count;
        FileStatus status = {{path}};
        if (call->is_fs && effect != EFFECT_CREATES
                ? !listing_glob(job->arena, path, &job->entries, job->error)
                : !path_status(job->arena, path, &status, job->error))
            return false;
        if (job->entries.count > before)
            continue;
        if (effect == EFFECT_CREATES || status.kind != ENTRY_MISSING)
            LIST_ADD(job->arena, job->entries, status);
        else if (effect != EFFECT_REMOVES || !job_has_flag(job, 'f'))
            return fail_missing(call, path);
    }
    for (size_t i = 0; i < job->entries.count && call->command->action; i++)
        if (!call->command->action(job, &job->entries.items[i]))
            return false;
    return true;
}

static bool change_directory(Session *session, const Statement *command)
{
    if (command->words.count > 1)
        return error_at(&session->error, command->words.items[1], "cd takes one path");
    const char *path = command->words.count
                           ? str_to_c(&session->arena, span_text(command->words.items[0]))
                           : getenv("HOME");
    path = path_resolve(&session->arena,
                        command->words.count ? session->planner.directory : session->home,
                        path ? path : ".");
    FileStatus status = {0};
    if (!session->only_checks && !path_status(&session->arena, path, &status, &session->error))
        return session_fail(session, EXIT_IO);
    if (session->only_checks ? session->options.goal == GOAL_RUN &&
                                   forecast_presence(&session->forecast, path, false) == PATH_ABSENT
                             : status.kind != ENTRY_FOLDER)
        return error_set(&session->error, "there is no folder '%s'", path_shown(path)) ||
               session_fail(session, EXIT_IO);
    session->planner.directory = path;
    return true;
}

static bool print(void *context, Str text)
{
    Session *session = context;
    return session_print(session, text) && !session->batch.reader_left;
}

bool run_file_command(Session *session, const Frame *frame, const Statement *statement)
{
    Arena *arena = &session->arena;
    if (!session_run_pending(session))
        return false;
    if (session_must_stop(session))
        return true;
    if (statement->command == COMMAND_CD)
        return change_directory(session, statement);
    if (statement->command == COMMAND_PWD)
        return session_print(
            session,
            str_of(arena_printf(arena, "%s\n", path_as_url(arena, session->planner.directory))));
    Invocation call = {session, .is_fs = statement->command == COMMAND_FS,
                       .job = {arena, &session->error, print, session, session->planner.directory}};
    if (call.is_fs &&
        (!statement->words.count || *span_text(statement->words.items[0]).data != '-'))
        return error_at(&session->error, statement->span, "fs takes a command, such as -ls");
    call.command = call.is_fs
                       ? find_command(session, word_text(&call, statement->words.items[0]),
                                      statement->words.items[0])
                       : find_command(session, command_names[statement->command], statement->span);
    if (!call.command || !read_paths(&call, frame, statement))
        return false;
    return (session->only_checks ? forecast(&call) : perform(&call)) ||
           session->batch.reader_left || session_fail(session, EXIT_IO);
}
