/* What a thread needs to work on a batch: memory, settings, and a place for errors and notes.
 *
 * A note says that the language made Trotter drop or change a value. Notes are counted for each
 * cause and place in the script, and only the first example is kept. */
#pragma once

#include "base/error.h"
#include "data/settings.h"
#include "data/vector.h"

/* A static constant; its address is its identity. */
typedef struct {
    const char *what;   /* such as "a division by zero gave null" */
    const char *remedy; /* whole sentences; may be NULL */
} Cause;

/* The input that a thread has in memory, so that a value which is a view of it has a line. */
typedef struct {
    const char *path; /* NULL for none */
    Str text;
    uint64_t offset;       /* of `text` in the file, if the lines before it have not been counted */
    uint64_t lines_before; /* otherwise */
} Origin;

typedef struct {
    const Cause *cause;
    Span span;
    const char *subject; /* a field's name, or NULL */
    uint64_t count;
    uint64_t piece; /* of the example */
    const char *example;
    Origin origin; /* without its text; `lines_before` includes those of the text */
} Note;

typedef LIST(Note) Notes;

/* The one row of a relation that is used as a scalar. */
typedef struct {
    const char *name;
    Vector *row;
    bool has_more_rows;
} Scalar;

typedef struct {
    const void *owner;
    void *state;
} LocalState;

typedef struct {
    Arena *arena;   /* until the batch is done */
    Arena *lasting; /* until the run is done */
    Error *error;
    const Settings *settings;
    Scalar *scalars; /* by the id of their node */
    size_t thread;
    uint64_t piece; /* counts up in the order of the input */
    Span span;      /* of what is being worked out */
    const char *subject;
    Origin origin;
    Notes notes;
    LIST(LocalState) locals;
} Context;

/* Counts a note. Under -strict, fails instead. `example` may be null. */
MUST_USE bool context_note(Context *context, const Cause *cause, Value example);
/* For what Pig gets silently wrong: fails. Under -lenient, counts a note instead. */
MUST_USE bool context_refuse(Context *context, const Cause *cause, Value example);
/* Always fails. */
bool context_fail(Context *context, const Cause *cause, Value example);

/* This thread's state for `owner`, zeroed at first, which lasts for the run. */
void *context_local(Context *context, const void *owner, size_t size);

/* Copies the notes, adding up those of one cause and place. */
void notes_merge(Arena *arena, Notes *into, const Notes *from);
void note_report(const Note *note, Buffer *out);
