#include "cli/signals.h"

#include "base/client.h"
#include "io/draft.h"
#include "io/process.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

static sem_t arrived;
static volatile sig_atomic_t received;

/* Removing folders is not safe in a handler, so a thread does it. */
static void handle(int number)
{
    received = number;
    sem_post(&arrived);
}

static void *wait_for_signal(void *unused)
{
    while (sem_wait(&arrived) != 0)
        continue;
    draft_abandon_all();
    signal(received, SIG_DFL);
    raise(received);
    return NULL;
}

void signals_watch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    static bool watching;
    pthread_t thread;
    if (watching || sem_init(&arrived, 0, 0) != 0 ||
        pthread_create(&thread, NULL, wait_for_signal, NULL) != 0)
        return;
    watching = true;
    pthread_detach(thread);
    for (size_t i = 0; i < LENGTH(numbers); i++)
        if (signal(numbers[i], handle) == SIG_IGN) /* as under nohup */
            signal(numbers[i], SIG_IGN);
}

static void interrupt(int number)
{
    if (atomic_exchange(&client->is_cancelled, true))
        handle(number);
    processes_interrupt();
}

/* Without SA_RESTART, so that a read of the terminal ends too. */
void signals_only_interrupt(void)
{
    signals_watch();
    processes_resume();
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
}

void signals_resume(void)
{
    processes_resume();
    client->is_cancelled = false;
}
