#include "io/process.h"

#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define SHELL(command) (&(ProcessOptions){(const char *[]){"sh", "-c", command, NULL}})

static void more_than_a_pipe_holds_goes_both_ways(void **state)
{
    Buffer input = {0}, output = {0};
    for (int i = 0; i < 1000000; i++)
        buffer_printf(&input, "%d\n", i);
    assert_true(
        process_run(SHELL("tee /dev/stderr"), buffer_str(&input), &output, NULL, &(Error){0}));
    assert_true(str_equal(buffer_str(&input), buffer_str(&output)));
    buffer_free(&input);
    buffer_free(&output);
}

static void a_failure_shows_the_last_lines(void **state)
{
    Buffer output = {0};
    Error error;
    assert_false(
        process_run(SHELL("seq 100000 >&2; exit 3"), str_of("unread"), &output, NULL, &error));
    assert_string_equal(error.message, "sh exited with status 3");
    assert_non_null(strstr(error.hint, ":\n99991\n"));
    buffer_free(&output);
    assert_null(process_start(&(ProcessOptions){(const char *[]){"no such", NULL}}, &error));
    assert_int_equal(errno, ENOENT);
}

/* The grandchild holds a pipe of the test's, which therefore hangs up when it dies. */
static void grandchildren_die_with_a_killed_engine(void **state)
{
    int held[2];
    assert_int_equal(pipe(held), 0);
    pid_t engine = fork();
    if (!engine) {
        Process *child = process_start(SHELL("sleep 60 & echo started; wait"), &(Error){0});
        process_exchange(child, &STR_EMPTY, &(Buffer){0});
        raise(SIGKILL);
    }
    close(held[1]);
    waitpid(engine, NULL, 0);
    assert_int_equal(poll(&(struct pollfd){held[0], POLLIN}, 1, 10000), 1);
    close(held[0]);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_than_a_pipe_holds_goes_both_ways),
        cmocka_unit_test(a_failure_shows_the_last_lines),
        cmocka_unit_test(grandchildren_die_with_a_killed_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
