/* What the files of the session share.
 *
 * A Session is one pass over a script. The first pass only checks: it plans every statement and
 * forecasts what each does to files. The second does the work.
 *
 * A function that returns false has set `error`, and `failure` if the exit code is not EXIT_SCRIPT.
 */
#pragma once

#include "external/registry.h"
#include "plan/journal.h"
#include "session/batch.h"
#include "session/forecast.h"
#include "syntax/macro.h"

enum {
    MOST_FRAME_DEPTH = 100,   /* of macro calls, IMPORT, exec and run within one another */
    MOST_EXPANSIONS = 100000, /* of the same, in all */
};

typedef struct Loop Loop;

/* A text whose statements are being run: a file, or one expansion of a body. */
typedef struct Frame Frame;
struct Frame {
    Script script;
    MacroCall *call; /* NULL outside a macro */
    const Frame *outer;
    size_t depth;
    bool has_quit;
    bool is_body;       /* of a FOR, IF or WHILE */
    size_t next_offset; /* of the text that is still to run */
    const Loop *loop;   /* NULL unless the statement being run is one */
};

typedef struct {
    const char *command;
    Str output;
} CommandOutput;

/* What the first pass leaves for the second. */
typedef struct {
    Arena arena;
    Registry *registry;
    LIST(CommandOutput) outputs; /* of backticks, so that each runs once */
    size_t outputs_used;
    LIST(Property) early_properties; /* SET before the first outputs run, to which they apply */
    bool has_streams;
    Report *report; /* NULL without -report */
} Handover;

/* The names that exec hides from the script that it starts. */
typedef struct {
    LIST(Macro *) macros;
    Strings imported;
    LIST(Span) history;
    Strings retired;           /* the inner aliases of macro calls that a loop has finished with */
    size_t foreign_node_count; /* those that the hidden aliases may need */
} Namespace;

typedef struct {
    Arena arena;
    SessionOptions options;
    Handover *handover;
    Error error;
    ExitCode failure;

    Planner planner;
    Batch batch;
    Namespace names;
    Substituter substituter;
    const ParameterScope *parameters; /* at the end of the current file, for macros and scripts */
    const Source *unsubstituted;      /* the text of -e */
    const Frame *frame;               /* the innermost that is running */
    const Node *test;                 /* for the latest condition that was run */
    Nodes *inspected; /* under -script, the outputs, which are planned and never run */
    size_t expansion_count;
    bool dump_failed; /* which has been reported, and ends the run */
    bool has_printed;
    const char *home;  /* the working directory at the start */
    Settings reported; /* what SET prints: without early properties */

    /* For the first pass. */
    bool only_checks;
    bool only_parses; /* the aliases depend on something that cannot be known yet */
    bool has_run_outputs;
    bool calls_programs; /* a pending STORE may run one, which may write any file */
    Forecast forecast;
    Strings problems;    /* that GOAL_CHECK has reported */
    bool has_postponed;  /* some alias was left for the second pass */
    bool skipped_script; /* so was a script of exec or run, which may define functions */
    bool awaits_jar;     /* and so was a jar */
    bool lacks_parameters;
    Buffer expanded; /* for GOAL_EXPAND */
} Session;

/* ---- session.c ---- */

MUST_USE bool session_run_frame(Session *session, Frame *frame);
/* Runs the pending STOREs. Those that fail are reported and counted, and are no failure here. */
MUST_USE bool session_run_pending(Session *session);
/* Whether nothing more is to run: after a failure under -stop_on_failure, or a closed pipe. */
bool session_must_stop(const Session *session);
/* Whether what this pass prints is seen. */
bool session_shows(const Session *session);
MUST_USE bool session_print(Session *session, Str text);
MUST_USE bool session_write_file(Session *session, const char *path, Str text);
Settings settings_copy(Arena *arena, Settings settings);
/* Sets the exit code for the error, and returns false. */
bool session_fail(Session *session, ExitCode code);

/* ---- interact.c ---- */

void run_entries(Session *session);
/* As plan_statement(), but a mistake is raised now, and sets no alias. */
MUST_USE bool plan_at_once(Session *session, const Statement *statement);

/* ---- scripts.c ---- */

MUST_USE bool session_set_parameters(Session *session);
/* Runs a text that no other has called, in `frame`, which starts zeroed. */
MUST_USE bool session_run_script(Session *session, const Source *written, Frame *frame);
/* Substitutes a body into a frame within `outer`. Errors in it add `note` at `caller`. */
MUST_USE bool frame_expand(Session *session, const Frame *outer, Span body,
                           const ParameterScope *parameters, Span caller, const char *note,
                           Frame *frame);
MUST_USE bool define_macro(Session *session, const Statement *definition);
MUST_USE bool call_macro(Session *session, Frame *frame, const Statement *call);
MUST_USE bool import_file(Session *session, Frame *frame, const Statement *import);
/* exec and run. */
MUST_USE bool call_script(Session *session, Frame *frame, const Statement *command);

/* ---- commands.c, file_commands.c and inspect.c ---- */

MUST_USE bool run_command(Session *session, Frame *frame, const Statement *command);
MUST_USE bool run_file_command(Session *session, const Frame *frame, const Statement *command);
/* EXPLAIN and ILLUSTRATE. */
MUST_USE bool run_inspection(Session *session, Frame *frame, const Statement *command);

/* ---- register.c ---- */

MUST_USE bool register_file(Session *session, const Statement *statement);
/* Registers the jars between the frame's next statement and its next command or body: Pig reads all
 * of those statements before it looks for any class. */
void register_ahead(Session *session, const Frame *frame);

/* ---- control.c and keep.c ---- */

/* FOR, IF and WHILE. */
MUST_USE bool run_control(Session *session, Frame *frame, const Statement *statement);
/* The session's part in each run; see Batch. */
Nodes keep_choose(void *session, Arena *arena, const Nodes *outputs);
void keep_adopt(void *session, Node *keep, Outcome outcome);
void keep_free(Session *session);

/* ---- check.c ---- */

/* Fails if the outputs need an input that will not be there. */
MUST_USE bool check_inputs(Session *session, const Nodes *outputs);
/* Whether it is PigStorage with no options beyond the delimiter, which writes no schema. */
bool is_plain_text(const Session *session, AstFunction format);
/* Whether the schema of a LOAD in the statement may come from a file that is not written yet. */
bool check_awaits_schema(Session *session, const Statement *statement);
/* Gives the aliases that the statement sets an error which check_is_postponed() knows. */
void check_postpone(Session *session, const Statement *statement);
bool check_is_postponed(const Error *error);
/* Reports each unknown function, loader and storer; returns whether there is any.
 */
bool check_functions(Session *session, const Script *script, const Statement *statement);
/* Reports the session's error, only once for each `subject`. */
void report_problem(Session *session, const char *subject);
/* For GOAL_CHECK: says whether the script will run. */
void report_verdict(const Session *session, const char *name);

/* ---- expand.c ---- */

void expanded_add(Session *session, const Frame *frame, const Statement *statement);
MUST_USE bool expanded_write(Session *session, const char *name, const char *ending, Str text);
