/* Linked with the C of a script, in place of the parts of the C library that would harm the engine:
 * those that write to standard output, end the process, or share a buffer between threads. Each
 * thread loads its own copy of this code, and so of its static variables. */
#include <ctype.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* ---- Standard output is standard error ---- */

FILE *__wrap_stdout;

__attribute__((constructor(101))) static void redirect(void) { __wrap_stdout = stderr; }

int __wrap_puts(const char *text) { return fprintf(stderr, "%s\n", text); }
int __wrap_putchar(int c) { return fputc(c, stderr); }
int __wrap_vprintf(const char *format, va_list args) { return vfprintf(stderr, format, args); }

int __wrap_printf(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int size = vfprintf(stderr, format, args);
    va_end(args);
    return size;
}

ssize_t __real_write(int file, const void *bytes, size_t size);
ssize_t __wrap_write(int file, const void *bytes, size_t size)
{
    return __real_write(file == STDOUT_FILENO ? STDERR_FILENO : file, bytes, size);
}

/* ---- An exit is reported like a crash ---- */

void __wrap_exit(int status) { raise(SIGSYS); }
void __wrap__exit(int status) { raise(SIGSYS); }
void __wrap__Exit(int status) { raise(SIGSYS); }
void __wrap_quick_exit(int status) { raise(SIGSYS); }

/* ---- Static buffers ---- */

static char *tokens_left, time_text[64];
static struct tm time_parts;

char *__wrap_strtok(char *text, const char *separators)
{
    return strtok_r(text, separators, &tokens_left);
}
struct tm *__wrap_gmtime(const time_t *time) { return gmtime_r(time, &time_parts); }
struct tm *__wrap_localtime(const time_t *time) { return localtime_r(time, &time_parts); }
char *__wrap_asctime(const struct tm *parts) { return asctime_r(parts, time_text); }
char *__wrap_ctime(const time_t *time) { return ctime_r(time, time_text); }

/* ---- The tables of letters.c ---- */

enum { CHARACTERS = 128 + 256 };
unsigned short trotter_classes[CHARACTERS];
int trotter_uppers[CHARACTERS], trotter_lowers[CHARACTERS];

__attribute__((constructor(101))) static void copy_tables(void)
{
    memcpy(trotter_classes, *__ctype_b_loc() - 128, sizeof trotter_classes);
    memcpy(trotter_uppers, *__ctype_toupper_loc() - 128, sizeof trotter_uppers);
    memcpy(trotter_lowers, *__ctype_tolower_loc() - 128, sizeof trotter_lowers);
}
