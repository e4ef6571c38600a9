/* EXPLAIN and ILLUSTRATE: their options, and the outputs that they are about. */
#include "inspect/explain.h"
#include "inspect/illustrate.h"
#include "io/file.h"
#include "session/state.h"
#include "syntax/parser.h"

typedef enum { FORM_TEXT, FORM_DOT, FORM_XML } Form;

typedef struct {
    const Statement *command;
    Statement run; /* for -script: the `run` command with its parameters */
    bool has_script, brief;
    Form form;
    Span alias;
    const char *out_path;
} Request;

static bool fail_usage(Session *session, const Request *request, Span word)
{
    bool explains = request->command->command == COMMAND_EXPLAIN;
    return error_at(&session->error, word,
                    "%s takes [-script FILE [-param NAME=VALUE] [-param_file FILE]] [-out PATH] "
                    "%s[ALIAS]",
                    command_names[request->command->command],
                    explains ? "[-brief] [-dot|-xml] " : "");
}

/* Returns how many words it took, of the `count` that are left; 0 on failure. */
static size_t read_option(Session *session, Request *request, const Span *words, size_t count)
{
    Str word = span_text(words[0]);
    bool explains = request->command->command == COMMAND_EXPLAIN;
    if (explains && str_is(word, "-brief"))
        return request->brief = true;
    if (explains && (str_is(word, "-dot") || str_is(word, "-xml"))) {
        request->form = str_is(word, "-dot") ? FORM_DOT : FORM_XML;
        return 1;
    }
    if (str_is(word, "-out") && count > 1)
        return (request->out_path = parse_word_text(&session->arena, words[1], &session->error))
                   ? 2
                   : 0;
    bool names_script = str_is(word, "-script");
    if ((names_script || str_is(word, "-param") || str_is(word, "-param_file")) && count > 1) {
        /* Blanks may stand around the equals sign of a parameter. */
        size_t taken = count > 3 && str_is(span_text(words[2]), "=") ? 4 : 2;
        for (size_t i = names_script; i < taken; i++)
            LIST_ADD(&session->arena, request->run.words, words[i]);
        request->has_script |= names_script;
        return taken;
    }
    if (*word.data == '-' || request->alias.source)
        return fail_usage(session, request, *words);
    request->alias = *words;
    return 1;
}

static bool read_request(Session *session, Request *request)
{
    const Statement *command = request->command;
    request->run = (Statement){STATEMENT_COMMAND, command->span, .command = COMMAND_RUN};
    for (size_t i = 0, taken; i < command->words.count; i += taken)
        if (!(taken = read_option(session, request, command->words.items + i,
                                  command->words.count - i)))
            return false;
    return request->has_script || !request->run.words.count ||
           fail_usage(session, request, request->run.words.items[0]);
}

/* Without an alias, the outputs that there are; or else the latest relation. */
static bool choose_outputs(Session *session, const Request *request, Nodes *outputs)
{
    Span alias = request->alias;
    if (!alias.source && outputs->count)
        return true;
    if (!alias.source && !session->planner.aliases.count)
        return error_at(&session->error, request->command->span, "there is no relation to %s",
                        command_names[request->command->command]);
    AstRelation relation = {RELATION_ALIAS, alias.source ? alias : request->command->span,
                            .name =
                                alias.source ? str_to_c(&session->arena, span_text(alias)) : "@"};
    Node *dump = plan_output(&session->planner,
                             &(Statement){STATEMENT_DUMP, relation.span, .relation = &relation},
                             &session->error);
    *outputs = (Nodes){CLONE(&session->arena, &dump), 1};
    return dump;
}

/* Plans the script of -script, and leaves no trace of it but its nodes. */
static bool plan_script(Session *session, Frame *frame, const Request *request, Nodes *outputs)
{
    Session outer = *session;
    session->inspected = outputs;
    session->has_run_outputs = true;
    session->names = (Namespace){.foreign_node_count = session->planner.graph.nodes.count};
    session->options.settings = settings_copy(&session->arena, outer.options.settings);
    session->reported = settings_copy(&session->arena, outer.reported);
    bool ok = call_script(session, frame, &request->run) &&
              (session->only_parses || choose_outputs(session, request, outputs));
    session->inspected = NULL;
    session->has_run_outputs = outer.has_run_outputs;
    session->only_parses = outer.only_parses;
    session->names = outer.names;
    session->options.settings = outer.options.settings;
    session->reported = outer.reported;
    outer.planner.graph = session->planner.graph;
    outer.planner.notes = session->planner.notes;
    session->planner = outer.planner;
    return ok;
}

static void explain_runs(Session *session, const Request *request, const Nodes *outputs,
                         Buffer *out)
{
    const Graph *graph = &session->planner.graph;
    buffer_add_text(out, request->form == FORM_XML ? "<plan>\n" : "");
    for (size_t first = 0, end; first < outputs->count; first = end) {
        Arena arena = {0};
        end = outputs_independent_end(graph, outputs, first);
        Explanation explanation =
            explain(&arena, graph, &(Nodes){outputs->items + first, end - first},
                    &session->options.settings, session->options.rules_off);
        if (first && request->form == FORM_TEXT)
            buffer_add_text(out, "\nThen, once those outputs are stored:\n\n");
        if (request->form == FORM_DOT)
            explanation_draw(&explanation, out);
        else if (request->form == FORM_XML)
            explanation_mark_up(&explanation, out);
        else
            explanation_print(&explanation, request->brief, out);
        arena_free(&arena);
    }
    buffer_add_text(out, request->form == FORM_XML ? "</plan>\n" : "");
}

/* The STOREs above it run first, as for DUMP, since it may read what they write. */
static bool illustrate_outputs(Session *session, const Nodes *outputs, Buffer *out)
{
    if (!session_run_pending(session))
        return false;
    return !session_shows(session)
               ? check_inputs(session, outputs)
               : session_must_stop(session) ||
                     illustrate(&session->planner.graph, outputs, &session->options.settings, out,
                                &session->error);
}

static bool deliver(Session *session, const Request *request, Str page)
{
    static const char *const names[] = {
        [FORM_TEXT] = "plan.txt", [FORM_DOT] = "plan.dot", [FORM_XML] = "plan.xml"};
    if (!request->out_path)
        return session_print(session, page);
    Arena *arena = &session->arena;
    const char *path = path_resolve(arena, session->planner.directory, request->out_path);
    if (path_is_folder(path))
        path = path_resolve(arena, path, names[request->form]);
    if (!session->only_checks)
        return session_write_file(session, path_shown(path), page);
    forecast_change(&session->forecast, path, PATH_TEXT);
    return true;
}

bool run_inspection(Session *session, Frame *frame, const Statement *command)
{
    Request request = {command};
    if (!read_request(session, &request))
        return false;
    session->has_printed = true;
    if (session->only_parses)
        return true;
    const Nodes *pending = &session->batch.pending;
    bool takes_pending = command->command == COMMAND_EXPLAIN && !request.has_script;
    Nodes outputs = takes_pending ? (Nodes){pending->items, pending->count} : (Nodes){0};
    if (request.has_script ? !plan_script(session, frame, &request, &outputs)
                           : !choose_outputs(session, &request, &outputs))
        return false;
    Buffer page = {0};
    bool ok = true;
    if (command->command == COMMAND_ILLUSTRATE)
        ok = illustrate_outputs(session, &outputs, &page);
    else if (session_shows(session))
        explain_runs(session, &request, &outputs, &page);
    ok = ok && deliver(session, &request, buffer_str(&page));
    buffer_free(&page);
    return ok;
}
