/* Runs the engine on one input after another in one process, under libFuzzer or over the files that
 * are named. targets.py lays out the working directory.
 *
 * An input's first byte chooses a line of the file "scripts", and how the work is cut up. The rest
 * is put in the file "input", and its first line is the parameter $first. If there are no such
 * scripts, the rest is the script. */
#include "base/client.h"
#include "confine.h"
#include "io/file.h"
#include "session/session.h"

#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

enum { CHOICE = 0x3f, LENIENT = 0x40, ALSO_CUT_UP = 0x80 };
enum { MOST_SECONDS = 20 /* of processor time */ };

static Arena lasting;
static LIST(Str) scripts;
static int input_file;
static volatile sig_atomic_t seconds_used;

/* A script may rightly ask for a long job, but then it must heed a request to stop. */
static void count_second(int number)
{
    client->is_cancelled = !scripts.count;
    if (++seconds_used == MOST_SECONDS)
        abort();
}

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "fuzz: %s\n", what);
    abort();
}

static void replace_contents(int file, Str contents)
{
    require(ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0 &&
                file_write_at(file, "", contents, 0, &(Error){0}),
            "cannot write a file");
}

/* What the script prints; NULL data if it fails. */
static Str run(Arena *arena, const SessionOptions *options, Str script)
{
    Str printed = {0};
    replace_contents(STDOUT_FILENO, STR_EMPTY);
    if (session_run(options, source_new(arena, "script.pig", script)) == EXIT_OK)
        require(lseek(STDOUT_FILENO, 0, SEEK_SET) == 0 &&
                    file_read_rest(arena, STDOUT_FILENO, "", &printed, &(Error){0}),
                "cannot read what was printed");
    return printed;
}

static int lowest_free_descriptor(void)
{
    int file = dup(input_file);
    close(file);
    return file;
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    Str text;
    require(file_read_whole(&lasting, "scripts", &text, &(Error){0}), "there is no file 'scripts'");
    for (const char *line = text.data, *end; (end = strchr(line, '\n')); line = end + 1)
        LIST_ADD(&lasting, scripts, str_between(line, end));
    input_file = open("input", O_WRONLY | O_CREAT, 0600);
    dup2(memfd_create("printed", 0), STDOUT_FILENO);
    signal(SIGPROF, count_second);
#ifdef WITH_LIBFUZZER /* whose symbolizer is a program, and could not start later */
    char place[256];
    __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", place, sizeof place);
#endif
    require(confine(), "cannot confine the process");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Goal goals[] = {GOAL_RUN, GOAL_CHECK, GOAL_INSPECT, GOAL_RUN};
    if (!size)
        return 0;
    setitimer(ITIMER_PROF, &(struct itimerval){{1}, {1}}, NULL);
    seconds_used = 0;
    client->is_cancelled = false;
    int descriptor = lowest_free_descriptor();

    Arena arena = {0};
    const char *text = str_to_c(&arena, (Str){(const char *)data + 1, size - 1});
    Str input = {text, size - 1}, script = input;
    SessionOptions options = {.settings = {1, 1 << 28, 2048, 256 << 10}};
    options.settings.lenient = *data & LENIENT;
    if (scripts.count) {
        script = str_copy(&arena, scripts.items[(*data & CHOICE) % scripts.count]);
        LIST_ADD(&arena, options.bindings,
                 arena_printf(&arena, "first=%.*s", (int)strcspn(text, "\n"), text));
        replace_contents(input_file, input);
    } else {
        options.goal = goals[*data % LENGTH(goals)];
    }
    Str whole = run(&arena, &options, script);
    if (*data & ALSO_CUT_UP) {
        options.settings.batch_rows = 2;
        options.settings.piece_bytes = 16;
        options.settings.memory_bytes = 1;
        Str cut = run(&arena, &options, script);
        require(!scripts.count || !whole.data || !cut.data || str_equal(whole, cut),
                "the rows depend on how the input is cut");
    }
    arena_free(&arena);
    require(lowest_free_descriptor() == descriptor, "a file was left open");
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return 0;
}

#ifndef WITH_LIBFUZZER
int main(int count, char **arguments)
{
    LLVMFuzzerInitialize(&count, &arguments);
    for (int i = 1; i < count; i++) {
        Arena arena = {0};
        Str input;
        fprintf(stderr, "fuzz: running %s\n", arguments[i]);
        require(file_read_whole(&arena, arguments[i], &input, &(Error){0}), "cannot read it");
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        arena_free(&arena);
    }
    return 0;
}
#endif
