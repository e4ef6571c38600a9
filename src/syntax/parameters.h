/* Substitutes $name and ${name} in a script's text, and carries out %declare and %default.
 *
 * A body in braces, such as a macro's, is copied as it is. It is substituted each time that it is
 * expanded, with its own parameters in front of the script's. */
#pragma once

#include "base/error.h"

/* Of all that parameters and expansions add to one script. */
enum { MOST_EXPANDED_BYTES = 16 << 20 };

typedef enum {
    MARK_EMPTY,   /* an empty value stood here */
    MARK_SPACE,   /* a value that holds a space, and was given without quotes */
    MARK_UNKNOWN, /* a stand-in for a parameter that has no value */
} MarkKind;

/* Remembers a value that can make a delete take more than was meant, through any other values that
 * were built from it. */
typedef struct {
    MarkKind kind;
    size_t offset;
    const char *name;
} Mark;

typedef LIST(Mark) Marks;

/* A parameter and all those that it stands in front of. It never changes, so a pointer keeps the
 * values of one moment. NULL is the empty scope. */
typedef struct ParameterScope ParameterScope;
struct ParameterScope {
    const ParameterScope *outer;
    const char *name;
    Str value;
    Marks marks;
    bool is_verbatim; /* a backslash in the value is no escape */
};

typedef struct {
    size_t offset; /* in the substituted text */
    const ParameterScope *parameters;
} BodyStart;

/* A text whose parameters have been substituted. */
typedef struct {
    const Source *source;
    const ParameterScope *parameters; /* as they are at its end */
    Marks marks;
    LIST(BodyStart) bodies;
} Script;

typedef struct {
    Arena *arena;
    Error *error;
    void *context; /* for the two functions */
    /* Gives what a command in backticks prints. */
    bool (*run_command)(void *context, const char *command, Str *output);
    /* Called with the error set for a parameter without a value; returns whether to go on. */
    bool (*tolerate_unknown)(void *context, const char *name);
    size_t expanded_bytes;
} Substituter;

/* Comments are left alone, and a value cannot end the string that it stands in. */
MUST_USE bool parameters_substitute(Substituter *substituter, const ParameterScope *parameters,
                                    Span text, Script *script);
/* Whether a %declare or %default in the text has a command in backticks. */
bool parameters_run_commands(const Source *source);
/* Counts text against MOST_EXPANDED_BYTES. */
MUST_USE bool parameters_count_expansion(Substituter *substituter, Span at, size_t bytes);

/* Adds `name=value`, as given to -param; the value may use other parameters. */
MUST_USE bool parameters_assign(Substituter *substituter, const ParameterScope **parameters,
                                Span assignment);
/* The same for an assignment that is a part of `script`, and so is substituted already. */
MUST_USE bool parameters_pass(Substituter *substituter, const ParameterScope **parameters,
                              const Script *script, Span assignment);
/* Adds `name=value` with a value in which no character has a meaning. */
const ParameterScope *parameters_add_verbatim(Arena *arena, const ParameterScope *outer,
                                              const char *assignment);
/* Adds those of a parameter file. */
MUST_USE bool parameters_load(Substituter *substituter, const ParameterScope **parameters,
                              const Source *file);
/* Adds one whose value is a part of `script`, less any quotes: an argument of a macro. */
const ParameterScope *parameters_bind(Substituter *substituter, const ParameterScope *outer,
                                      const char *name, const Script *script, Span value);
const ParameterScope *parameters_add(Arena *arena, const ParameterScope *outer, const char *name,
                                     Str value);

/* NULL if it has no value. */
const ParameterScope *parameters_find(const ParameterScope *parameter, Str name);

/* The parameters that held where a body of the script was written. */
const ParameterScope *script_parameters_at(const Script *script, Span body);
/* Whether a parameter without a value stood in this part of the script. */
bool script_has_unknown(const Script *script, Span part);
/* Refuses a path to be deleted if a parameter left a part of it empty, or split it in two. */
MUST_USE bool script_check_deleted(const Script *script, Span path, Error *error);
