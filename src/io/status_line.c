#include "io/status_line.h"

#include "base/client.h"
#include "io/file.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { QUIET_MICROS = 500000 };

static struct {
    pthread_mutex_t lock;
    size_t columns; /* that are drawn now */
    size_t writer_count;
    int64_t quiet_until;
    bool is_mid_line;
} status = {PTHREAD_MUTEX_INITIALIZER};

size_t terminal_columns(int file)
{
    struct winsize size;
    return ioctl(file, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

/* With the lock held. Blanks and carriage returns work on any terminal. */
static void draw(Str text, size_t columns)
{
    if (!columns && !status.columns)
        return;
    Buffer line = {0};
    buffer_printf(&line, "\r%.*s%*s%s", STR_ARGS(text),
                  (int)(status.columns - MIN(status.columns, columns)), "", columns ? "" : "\r");
    (void)!file_write(STDERR_FILENO, "standard error", buffer_str(&line), &(Error){0});
    buffer_free(&line);
    status.columns = columns;
}

void status_show(Str text, size_t columns)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    pthread_mutex_lock(&status.lock);
    if (!status.writer_count && !status.is_mid_line &&
        g_get_monotonic_time() > status.quiet_until && (foreground < 0 || foreground == getpgrp()))
        draw(text, columns);
    pthread_mutex_unlock(&status.lock);
}

void status_hide(void)
{
    pthread_mutex_lock(&status.lock);
    draw(STR_EMPTY, 0);
    pthread_mutex_unlock(&status.lock);
}

/* The lock is not held during the write, which may wait for a pager. */
bool status_write(int file, const char *name, Str bytes, Error *error)
{
    if (!bytes.size)
        return true;
    pthread_mutex_lock(&status.lock);
    draw(STR_EMPTY, 0);
    status.writer_count++;
    pthread_mutex_unlock(&status.lock);
    bool ok = file_write(file, name, bytes, error);
    int cause = errno;
    pthread_mutex_lock(&status.lock);
    status.writer_count--;
    status.quiet_until = g_get_monotonic_time() + QUIET_MICROS;
    status.is_mid_line = str_end(bytes)[-1] != '\n';
    pthread_mutex_unlock(&status.lock);
    errno = cause;
    return ok;
}

void status_say(Str text)
{
    (void)!status_write(client->messages, "standard error", text, &(Error){0});
}
