/* A child process with pipes for its input, output and errors.
 *
 * It leads a process group, all of which is killed by process_free(), or by the kernel when the
 * engine ends in any other way. A process belongs to one thread at a time.
 *
 * Order: start, exchange (any number of times), finish (optional), free. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *const *arguments;   /* ends with NULL; the first is looked for in PATH */
    const char *name;               /* for messages; the first argument if NULL */
    const char *directory;          /* NULL for the engine's own */
    const char *const *environment; /* NAME=value, added to the engine's; NULL, or ends with it */
    bool shows_errors;              /* its standard error is also copied to the engine's */
    void (*on_errors)(void *listener, Str bytes); /* optional: is given all its standard error */
    void *listener;
} ProcessOptions;

typedef struct Process Process;

/* NULL on failure, with errno set: ENOENT if there is no such program. */
Process *process_start(const ProcessOptions *options, Error *error);
/* Further pipes to a process that has threads, which act as a process that shows its errors. The
 * child is sent a line with `number` and the paths of its ends, and answers with a zero byte when
 * it has opened them. NULL on failure; if the child has ended, its output has too. */
Process *process_branch(Process *process, size_t number, Error *error);
/* Waits until it can move some bytes: from the front of `*input`, which may be empty, and to the
 * end of `output`. Input is dropped once the child stops reading. Returns false when nothing more
 * can move: the input is used up and the output has ended. */
bool process_exchange(Process *process, Str *input, Buffer *output);
/* The same, but reads at most `room` bytes, which may be none. It also returns when the child stops
 * reading, and when the eventfd `bell` is rung, which it then resets; -1 stands for no bell. */
void process_step(Process *process, Str *input, Buffer *output, size_t room, int bell);
bool process_takes_input(const Process *process);
bool process_has_output(const Process *process);
void process_close_input(Process *process);
/* Closes the input, adds the rest of the output, and waits for the end. Unless the status is 0,
 * fails with how it ended, and with its last lines of standard error as the hint. */
MUST_USE bool process_finish(Process *process, Buffer *output, Error *error);
/* What it has written to standard error; of much, only the start and the end. */
Str process_errors(const Process *process);
/* The one call that another thread may make meanwhile. */
void process_kill(const Process *process);
void process_free(Process *process);

/* For Ctrl-C in the shell. From processes_interrupt(), which a signal handler may call, until
 * processes_resume(), a child that is waited for is killed, and fails. Idle ones live on. The first
 * processes_resume() makes this possible, and must come before any child is started. */
void processes_interrupt(void);
void processes_resume(void);

/* Start to free in one call. `errors`, unless NULL, receives process_errors(). */
MUST_USE bool process_run(const ProcessOptions *options, Str input, Buffer *output, Buffer *errors,
                          Error *error);
