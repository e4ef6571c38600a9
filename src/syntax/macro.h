/* Macros. A call substitutes its arguments into the text of the body, and each statement that is
 * parsed from it then has its aliases renamed, so that they cannot meet the caller's. */
#pragma once

#include "syntax/ast.h"
#include "syntax/parameters.h"

typedef struct {
    Statement definition;
    size_t call_count;
} Macro;

typedef struct {
    Span span;
    const char *name;
} Renaming;

typedef struct {
    Arena *arena;
    const Macro *macro;
    size_t number; /* among the calls of its macro */
    Span span;
    const ParameterScope *parameters; /* the arguments and results, before the script's */
    Strings shared;                   /* their values, which are not renamed */
    Strings assigned;                 /* by the body so far, as it wrote them */
    LIST(Renaming) renamings;         /* in the latest statement */
} MacroCall;

/* `statement` is a part of `script`. `outer` is the call whose body that is, or NULL. */
MUST_USE bool macro_call_start(MacroCall *call, Macro *macro, MacroCall *outer,
                               Substituter *substituter, const ParameterScope *parameters,
                               const Script *script, const Statement *statement);
/* Gives the aliases in a statement of the body the form macro_NAME_ALIAS_N. */
void macro_call_rename(MacroCall *call, Statement *statement);
/* What an alias that the body writes as `name` is called outside it. */
const char *macro_call_alias(const MacroCall *call, Arena *arena, Str name);
/* Fails if the body did not assign each result. */
MUST_USE bool macro_call_finish(const MacroCall *call, Error *error);
