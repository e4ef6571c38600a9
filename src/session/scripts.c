/* Where statements come from: files, and the bodies of macros. */
#include "io/file.h"
#include "session/shell.h"
#include "session/state.h"
#include "syntax/parser.h"

/* ---- Parameters ---- */

/* The second pass gets what the command printed in the first. */
static bool run_backticks(void *context, const char *command, Str *output)
{
    Session *session = context;
    Handover *handover = session->handover;
    Arena *arena = &handover->arena;
    if (!session->only_checks && handover->outputs_used < handover->outputs.count &&
        strcmp(handover->outputs.items[handover->outputs_used].command, command) == 0) {
        *output = handover->outputs.items[handover->outputs_used++].output;
        return true;
    }
    if (!shell_run(arena, "bash", arena_printf(arena, "exec %s", command), output, &session->error))
        return false;
    if (session->only_checks)
        LIST_ADD(arena, handover->outputs,
                 (CommandOutput){str_to_c(arena, str_of(command)), *output});
    return true;
}

static bool tolerate_unknown(void *context, const char *name)
{
    Session *session = context;
    if (session->options.goal != GOAL_CHECK)
        return false;
    report_problem(session, arena_printf(&session->arena, "$%s", name));
    return session->lacks_parameters = true;
}

static const Source *read_source(Session *session, const char *path)
{
    Str text;
    path = path_given(&session->arena, path);
    if (file_read_text(&session->arena, path, &text, &session->error))
        return source_new(&session->arena, path, text);
    session_fail(session, EXIT_IO);
    return NULL;
}

static bool load_parameters(Session *session, const char *path, const ParameterScope **parameters)
{
    const Source *file = read_source(session, path);
    return file && (parameters_load(&session->substituter, parameters, file) ||
                    session_fail(session, EXIT_IO));
}

bool session_set_parameters(Session *session)
{
    const SessionOptions *options = &session->options;
    session->substituter =
        (Substituter){&session->arena, &session->error, session, run_backticks, tolerate_unknown};
    for (size_t i = 0; i < options->parameter_files.count; i++)
        if (!load_parameters(session, options->parameter_files.items[i], &session->parameters))
            return false;
    for (size_t i = 0; i < options->assignments.count; i++) {
        Source *given =
            source_new(&session->arena, "-param", str_of(options->assignments.items[i]));
        if (!parameters_assign(&session->substituter, &session->parameters,
                               span_of(given, 0, given->text.size)))
            return session_fail(session, EXIT_IO);
    }
    for (size_t i = 0; i < options->bindings.count; i++)
        session->parameters = parameters_add_verbatim(&session->arena, session->parameters,
                                                      options->bindings.items[i]);
    return true;
}

/* ---- Frames ---- */

/* Every script, imported file and file of exec or run comes through here as the user wrote it. */
static bool script_prepare(Session *session, const Source *written,
                           const ParameterScope *parameters, Script *script)
{
    *script = (Script){written, parameters};
    if (written->text.size > UINT32_MAX / 2)
        return error_set(&session->error, "'%s' is past the limit of 2 GB for a script",
                         written->name);
    const char *zero = memchr(written->text.data, 0, written->text.size);
    if (zero)
        return error_set(&session->error, "'%s' holds a zero byte, so it is not a script in UTF-8",
                         written->name);
    bool keeps_dollars = written == session->unsubstituted;
    CodeBlocks blocks = {0};
    if (!(written = code_blocks_extract(&session->arena, written, &blocks, &session->error)) ||
        (session->options.goal != GOAL_EXPAND &&
         !registry_add_blocks(session->handover->registry, &blocks, session->home,
                              &session->error)))
        return false;
    journal_add(&session->planner,
                (JournalEntry){JOURNAL_CODE_BLOCKS, .directory = session->home, .blocks = blocks});
    script->source = written;
    return keeps_dollars ||
           parameters_substitute(&session->substituter, parameters,
                                 span_of(written, 0, written->text.size), script) ||
           session_fail(session, EXIT_IO);
}

bool session_run_script(Session *session, const Source *written, Frame *frame)
{
    if (!script_prepare(session, written, session->parameters, &frame->script))
        return false;
    session->parameters = frame->script.parameters;
    return (session->options.goal != GOAL_EXPAND ||
            expanded_write(session, written->name, "substituted", frame->script.source->text)) &&
           session_run_frame(session, frame);
}

/* Returns the text with a note of who asked for it; NULL past a limit. */
static const Source *frame_enter(Session *session, const Frame *outer, Span text, Span caller,
                                 const char *note, Frame *frame)
{
    *frame = (Frame){.call = outer->call, .outer = outer, .depth = outer->depth + 1};
    if (frame->depth > MOST_FRAME_DEPTH)
        error_at(&session->error, caller,
                 "macros and scripts call one another more deeply than the limit of %d levels",
                 MOST_FRAME_DEPTH);
    else if (++session->expansion_count > MOST_EXPANSIONS)
        error_at(&session->error, caller, "the script needs more than the limit of %d expansions",
                 MOST_EXPANSIONS);
    else if (parameters_count_expansion(&session->substituter, caller, text.size)) {
        Source *called = CLONE(&session->arena, text.source);
        called->caller = caller;
        called->caller_note = note;
        return called;
    }
    return NULL;
}

bool frame_expand(Session *session, const Frame *outer, Span body, const ParameterScope *parameters,
                  Span caller, const char *note, Frame *frame)
{
    return (body.source = frame_enter(session, outer, body, caller, note, frame)) &&
           parameters_substitute(&session->substituter, parameters, body, &frame->script);
}

static bool frame_open(Session *session, const Frame *outer, const Source *file,
                       const ParameterScope *parameters, Span caller, const char *note,
                       Frame *frame)
{
    file = frame_enter(session, outer, span_of(file, 0, file->text.size), caller, note, frame);
    frame->call = NULL;
    if (!file || !script_prepare(session, file, parameters, &frame->script))
        return false;
    session->parameters = frame->script.parameters;
    return true;
}

/* ---- Macros ---- */

static Macro *find_macro(const Session *session, Suggestion *suggestion)
{
    for (size_t i = 0; i < session->names.macros.count; i++)
        if (strcmp(session->names.macros.items[i]->definition.name, suggestion->typed) == 0)
            return session->names.macros.items[i];
    for (size_t i = 0; i < session->names.macros.count; i++)
        suggestion_offer(suggestion, session->names.macros.items[i]->definition.name);
    return NULL;
}

bool define_macro(Session *session, const Statement *definition)
{
    const Macro *earlier = find_macro(session, &(Suggestion){.typed = definition->name});
    if (earlier && span_text(earlier->definition.span).data == span_text(definition->span).data)
        return true; /* It was called further up. */
    if (earlier) {
        Place place = span_place(earlier->definition.span);
        return error_at(&session->error, definition->span,
                        "the macro %s is already defined, at %s:%zu", definition->name, place.name,
                        place.line);
    }
    LIST_ADD(&session->arena, session->names.macros, CLONE(&session->arena, &(Macro){*definition}));
    return true;
}

/* Pig lets a macro be called above its definition. */
static Macro *define_from_below(Session *session, const Frame *frame, const char *name)
{
    while ((frame->call || frame->is_body) && frame->outer)
        frame = frame->outer;
    const Source *source = frame->script.source;
    Outline outline = {span_of(source, 0, source->text.size)};
    for (Token token; (token = outline_next(&outline)).kind != TOKEN_END;) {
        if (outline.taken != 2 || !token_is(outline.first, "define") || !str_is(token.text, name))
            continue;
        Parser parser = parser_start(&session->arena, source, &session->error);
        Statement definition;
        parser_seek(&parser, outline.first.span.offset);
        if (parse_statement(&parser, &definition) && definition.kind == STATEMENT_MACRO &&
            define_macro(session, &definition))
            return session->names.macros.items[session->names.macros.count - 1];
    }
    return NULL;
}

static bool is_expanding(const Frame *frame, const Macro *macro)
{
    return (frame->call && frame->call->macro == macro) ||
           (frame->outer && is_expanding(frame->outer, macro));
}

/* A loop would otherwise hold on to the rows behind the inner aliases of every round. */
static void retire_aliases(Session *session, const Frame *frame, const MacroCall *call)
{
    while (frame && !frame->loop)
        frame = frame->outer;
    for (size_t i = 0; frame && i < call->assigned.count; i++) {
        const char *written = call->assigned.items[i];
        const char *alias = macro_call_alias(call, &session->arena, str_of(written));
        if (strcmp(alias, written) != 0)
            LIST_ADD(&session->arena, session->names.retired, alias);
    }
}

bool call_macro(Session *session, Frame *frame, const Statement *call)
{
    Suggestion suggestion = {.typed = call->name};
    Macro *macro = find_macro(session, &suggestion);
    if (!macro && !(macro = define_from_below(session, frame, call->name))) {
        error_at(&session->error, call->span, "there is no macro named %s", call->name);
        return error_suggest(&session->error, &suggestion);
    }
    if (is_expanding(frame, macro))
        return error_at(&session->error, call->span, "the macro %s calls itself", call->name);
    MacroCall expansion;
    Frame body;
    if (!macro_call_start(&expansion, macro, frame->call, &session->substituter,
                          session->parameters, &frame->script, call) ||
        !frame_expand(session, frame, macro->definition.body, expansion.parameters, call->span,
                      "the macro called here", &body))
        return false;
    body.call = &expansion;
    size_t problem_count = session->problems.count;
    if (!session_run_frame(session, &body))
        return false;
    retire_aliases(session, frame, &expansion);
    return session_must_stop(session) || session->problems.count > problem_count ||
           session->only_parses || macro_call_finish(&expansion, &session->error);
}

/* ---- Other files ---- */

/* Whether the first pass must leave a file alone, because an earlier statement may write it. */
static bool is_not_ready(Session *session, const char *path)
{
    if (!session->only_checks)
        return false;
    const char *whole = path_resolve(&session->arena, session->home, path);
    return forecast_may_write(&session->forecast, whole, true);
}

static const char *find_import(Session *session, const char *name)
{
    const char *folders = settings_get(&session->options.settings, "pig.import.search.path");
    if (!folders || path_root_size(name) || path_exists(name))
        return name;
    Strings places = listing_patterns(&session->arena, session->home, folders);
    for (size_t i = 0; i < places.count; i++) {
        const char *path = path_resolve(&session->arena, places.items[i], name);
        if (path_exists(path))
            return path_shown(path);
    }
    return name;
}

bool import_file(Session *session, Frame *frame, const Statement *import)
{
    const char *path = find_import(session, import->text);
    const char *whole = path_resolve(&session->arena, session->home, path);
    for (size_t i = 0; i < session->names.imported.count; i++)
        if (strcmp(session->names.imported.items[i], whole) == 0)
            return true;
    if (is_not_ready(session, path))
        return session->only_parses = true;
    LIST_ADD(&session->arena, session->names.imported, whole);
    const Source *file = read_source(session, path_shown(whole));
    if (!file) {
        error_hint(&session->error, "IMPORT looks in the working directory, and then in the "
                                    "folders of pig.import.search.path.");
        return session_fail(session, EXIT_SCRIPT);
    }
    Frame imported;
    return frame_open(session, frame, file, session->parameters, import->span,
                      "the file imported here", &imported) &&
           session_run_frame(session, &imported);
}

typedef struct {
    const char *path;
    Strings parameter_files;
    LIST(Span) assignments;
} ScriptCall;

/* { -param name=value | -param_file file } file */
static bool read_script_call(Session *session, const Statement *command, ScriptCall *call)
{
    Arena *arena = &session->arena;
    const Span *word = command->words.items, *end = word + command->words.count;
    for (; word < end; word++) {
        Str flag = span_text(*word);
        if ((str_is(flag, "-param") || str_is(flag, "-p")) && word + 1 < end) {
            Span assignment = *++word;
            /* Blanks may stand around the equals sign. */
            while (word + 2 < end &&
                   (str_is(span_text(word[1]), "=") || str_is(span_text(*word), "=")))
                word++;
            assignment.size = word->offset + word->size - assignment.offset;
            LIST_ADD(arena, call->assignments, assignment);
            continue;
        }
        bool names_parameters =
            (str_is(flag, "-param_file") || str_is(flag, "-m")) && word + 1 < end;
        if (!names_parameters && (call->path || *flag.data == '-'))
            break;
        word += names_parameters;
        const char *path = parse_word_text(arena, *word, &session->error);
        if (!path)
            return false;
        if (names_parameters)
            LIST_ADD(arena, call->parameter_files, path);
        else
            call->path = path;
    }
    return (word == end && call->path) ||
           error_at(&session->error, word < end ? *word : command->span,
                    "%s takes [-param NAME=VALUE] [-param_file FILE] SCRIPT",
                    command_names[command->command]);
}

static bool run_called(Session *session, Frame *frame, const Statement *command,
                       const ScriptCall *call, const Source *file)
{
    const ParameterScope *parameters = session->parameters;
    for (size_t i = 0; i < call->parameter_files.count; i++)
        if (!load_parameters(session, call->parameter_files.items[i], &parameters))
            return false;
    for (size_t i = 0; i < call->assignments.count; i++)
        if (!parameters_pass(&session->substituter, &parameters, &frame->script,
                             call->assignments.items[i]))
            return false;
    Frame called;
    return frame_open(session, frame, file, parameters, command->span, "the script started here",
                      &called) &&
           session_run_frame(session, &called);
}

/* Whether a parameter of the script may be made from what earlier statements are yet to write. */
static bool awaits_files(Session *session, const ScriptCall *call, const Source *file)
{
    bool awaits = false;
    for (size_t i = 0; i < call->parameter_files.count; i++)
        awaits |= is_not_ready(session, call->parameter_files.items[i]);
    return awaits || (session->only_checks && session->options.goal == GOAL_RUN &&
                      session->forecast.changes.count && parameters_run_commands(file));
}

bool call_script(Session *session, Frame *frame, const Statement *command)
{
    bool isolated = command->command == COMMAND_EXEC;
    ScriptCall call = {0};
    if (isolated && !command->words.count)
        return session_run_pending(session);
    if (!read_script_call(session, command, &call) || (isolated && !session_run_pending(session)))
        return false;
    if (session_must_stop(session))
        return true;
    const Source *file = NULL;
    if (!is_not_ready(session, call.path) && !(file = read_source(session, call.path)))
        return false;
    if (!file || awaits_files(session, &call, file)) {
        forecast_forget(&session->forecast);
        session->skipped_script = true;
        session->only_parses |= !isolated;
        return true;
    }
    const ParameterScope *parameters = session->parameters;
    Planner planner = session->planner;
    Namespace names = session->names;
    if (isolated) {
        session->names = (Namespace){.foreign_node_count = planner.graph.nodes.count};
        memset(&session->planner.aliases, 0, sizeof planner.aliases);
    }
    bool ok = run_called(session, frame, command, &call, file) &&
              (!isolated || session_run_pending(session));
    session->parameters = parameters;
    if (isolated) {
        session->names = names;
        session->planner.aliases = planner.aliases;
    }
    return ok;
}
