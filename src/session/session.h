/* Runs the statements of a script in order. Results, errors and notes go where the thread's client
 * says: for the command, to standard output and standard error.
 *
 * The whole script is first planned without running anything, so that a mistake further down is
 * found before the first side effect. */
#pragma once

#include "base/error.h"
#include "cluster/kind.h"
#include "data/settings.h"
#include "formats/format.h"

enum { MOST_THREADS = 1024 };

/* Pig's. */
typedef enum {
    EXIT_OK = 0,
    EXIT_ALL_FAILED = 2,
    EXIT_SOME_FAILED = 3,
    EXIT_NO_SCRIPT = 4,
    EXIT_IO = 5,
    EXIT_SCRIPT = 6,
    EXIT_USAGE = 7,
} ExitCode;

typedef enum {
    GOAL_RUN,
    GOAL_CHECK,   /* report all that keeps the script from running, apart from its files */
    GOAL_EXPAND,  /* write NAME.substituted, and NAME.expanded if it has macros */
    GOAL_INSPECT, /* run nothing, but print what DESCRIBE and its like do */
} Goal;

/* Takes the rows of one relation after the script has run, as a DUMP with another storer. */
typedef struct {
    const char *alias;
    const Format *format;
    void *data; /* for the storer's setup */
} Receiver;

typedef struct {
    Goal goal;
    Settings settings;
    ClusterKind cluster;
    Strings assignments; /* name=value, as given to -param */
    Strings bindings;    /* the same for values that are taken as they stand */
    Strings parameter_files;
    /* If not NULL, a file that gets these for each STORE that ran, each ended by a zero byte: the
     * alias, the path, the count of rows (empty on failure), the storer, the count of its options,
     * and the options. */
    const char *outputs_path;
    const char *report_path;  /* for the page of -report; may be NULL */
    const char *startup_path; /* a script to run first; may be NULL */
    bool keeps_dollars;       /* no parameters are substituted in the script itself */
    unsigned rules_off;       /* see rules_named() */
    bool stop_on_failure;
    const Receiver *receiver;     /* may be NULL */
    void (*before_storing)(void); /* called before each run of STOREs; may be NULL */
    /* For a shell: gives the next whole statements, in `arena`, or false at the end of the input.
     * `words` are the names that the user may want completed. */
    bool (*read_entry)(Arena *arena, const Strings *words, Str *entry);
} SessionOptions;

/* `script` is the text as the user wrote it, or NULL for what `read_entry` gives. */
ExitCode session_run(const SessionOptions *options, const Source *script);
/* Refuses a wrong value for a key that means something here. Any other key may have any value. */
MUST_USE bool session_check_property(const char *key, const char *value, Error *error);
/* These write an error, or a further line about one, to standard error. */
void session_report(const Error *error);
void session_complain(Str text);
