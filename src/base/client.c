#include "base/client.h"

#include <unistd.h>

static Client command = {STDOUT_FILENO, STDERR_FILENO, .interruption = -1};
_Thread_local Client *client = &command;

typedef struct {
    Client *client;
    void *(*run)(void *argument);
    void *argument;
} Start;

static void *begin(void *given)
{
    Start start = *(Start *)given;
    memory_free(NULL, given, sizeof start);
    client = start.client;
    return start.run(start.argument);
}

int thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument)
{
    Start *start = memory_allocate(NULL, sizeof *start);
    *start = (Start){client, run, argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    int failure = pthread_create(thread, &attributes, begin, start);
    pthread_attr_destroy(&attributes);
    if (failure)
        memory_free(NULL, start, sizeof *start);
    return failure;
}
