/* Whom a thread works for: the command, or one job of a program that embeds the engine. What would
 * otherwise belong to the process is kept here, so that jobs can run side by side. */
#pragma once

#include "base/buffer.h"

#include <pthread.h>

/* Plans, expressions and types are walked by recursion, and their limits assume this much stack.
 * Only the pages that are touched cost anything. */
enum { THREAD_STACK_BYTES = 64 << 20 };

/* How remote stores are reached. Set by the session, and changed only between statements. */
typedef struct {
    const char *(*get)(const void *settings, const char *key); /* NULL if it is not set */
    const void *settings;
    bool is_offline; /* no store is asked anything, and all of them seem empty */
} RemoteSettings;

typedef struct {
    int output, messages; /* the descriptors that stand for standard output and standard error */
    /* While it is set, every operator fails at its next batch. A signal handler may set it. */
    _Atomic bool is_cancelled;
    int interruption; /* -1, or an eventfd that can be read while children are to be killed */
    bool is_embedded; /* so the terminal and the signal handlers are not ours, */
    Buffer errors;    /* and errors are gathered here, by the session's thread */
    RemoteSettings remote;
} Client;

/* The command's, unless a thread has been given another. */
extern _Thread_local Client *client;

/* As pthread_create(), for a thread that works for the same client. */
int thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);
