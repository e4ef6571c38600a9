"""Inline C: prototypes as people write them, threads, the cache, and bad input."""

import os
import statistics

import pytest
from conftest import ROOT

LOAD = "t = LOAD 'in' AS (n:int, s:chararray);\n"
THREADS = ["-threads", "4", "-piece_bytes", "2048", "-batch_rows", "50"]


@pytest.fixture(autouse=True)
def own_cache_and_input(trotter, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(trotter.folder / "cache"))
    trotter.write("in", "3\tzoë\n-4\tb,c\n\t\n")


def script(items, code, source="t", output="DUMP r;"):
    """The code starts on line 5."""
    return f"{LOAD}r = FOREACH {source} GENERATE {items};\n{output}\n#C\n{code}\n#ENDC\n"


def write_many(trotter):
    trotter.write("in", "".join(f"{n}\tw{n},x{n}\n" for n in range(20000)))


PROTOTYPES = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define API __attribute__((noinline)) extern
#define SCALER(name, k) long name(long x) { return x * (k); }
#define count "the loops must not mind this"
typedef const char *Text, Letter;
typedef enum { LOW, HIGH } Level;
struct __attribute__((packed)) pair { int a, b; };
static const char braces[] = "}{\"", brace = '{';
int squares[] = {0, 1, 4}, *more = (int[]){1, 2};
// int commented(int x) { return x; }
#if 0
int i(int x) { return 0; }
#endif
long later(long);
SCALER(triple, 3)
API size_t
bytes(/* the text, */ const char *const restrict s __attribute__((unused))) { return strlen(s); }
unsigned wrapped(signed int x) { return x; }
long unsigned int same(unsigned long long x) { return x; }
#ENDC
unused = FILTER t BY n > 0;
#C
struct pair split(int x) { return (struct pair){x, -x}; }
void swap(int *a, int (*pick)(int, int), ...) {}
inline int i(register const int x) { return split(x).b; }
int8_t narrow(short int x) { return x; }
Level level(int_fast32_t x) { return x > 0 ? HIGH : LOW; }
Text tail(Letter s[static 1]) { return s + 1; }
unsigned char *first(uint8_t *s) { s[1] = 0; return s; }
long double half(float x) { return x / 2; }
_Bool negated(bool x) { return !x; }
long later(long x) { return x + 1; }
int UPPER(int x) { return 7; }
int index_of(const char *s) { return strchr(s, ',') ? 1 : -1; }
"""


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_prototypes(trotter, compiler):
    items = (
        "triple(n), bytes(s), wrapped(n), same(n), i(n), narrow(n), level(n), tail(s), first(s), "
        "s, half(n), negated(n > 0), later(n), UPPER(n), index_of(s)"
    )
    text = script(items, PROTOTYPES, output="DESCRIBE r; DUMP r;")
    assert trotter.lines(text, env={"CC": compiler}) == [
        "r: {long,long,long,long,int,int,int,chararray,chararray,s: chararray,double,boolean,"
        "long,int,int}",
        "(9,4,3,3,-3,3,1,oë,z,zoë,1.5,false,4,7,-1)",
        "(-12,3,4294967292,-4,4,-4,0,,c,b,b,c,-2.0,true,-3,7,1)",
        "(,,,,,,,,,,,,,,)",
    ]


def test_own_names_for_standard_types(trotter):
    code = "typedef int bool; typedef long long int64_t; bool odd(int64_t n) { return n & 1; }"
    assert trotter.lines(script("odd(n)", code)) == ["(true)", "(false)", "()"]


def test_each_thread_has_its_own_statics(trotter):
    write_many(trotter)
    code = r"""
#include <sched.h>
#include <stdio.h>
#include <string.h>
const char *second(char *s) {
    static char buffer[32];
    strtok(s, ",");
    sched_yield();
    sprintf(buffer, "<%s>", strtok(NULL, ","));
    sched_yield();
    return buffer;
}"""
    assert trotter.lines(script("second(s)", code), *THREADS) == [f"(<x{n}>)" for n in range(20000)]


def test_results_of_every_length_up_to_the_end_of_a_page(trotter):
    sizes = [*range(100), 20000, 5, 40000]
    trotter.write("in", "".join(f"{n}\t\n" for n in sizes))
    code = """#include <string.h>
#include <sys/mman.h>
const char *text(int n) {
    char *start = mmap(0, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    char *end = start + (1 << 16);
    mprotect(end, 1 << 16, PROT_NONE);
    return memset(end - n - 1, 'x', n);
}"""
    assert trotter.lines(script("text(n)", code)) == [f"({'x' * n})" for n in sizes]


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_ctype_agrees_with_the_c_library_on_every_character(trotter, monkeypatch, compiler):
    monkeypatch.setenv("CC", compiler)
    code = """#include <ctype.h>
int agreeing(int n) {
    int (*volatile upper)(int) = toupper, (*volatile lower)(int) = tolower;
    int (*volatile letter)(int) = isalpha, (*volatile space)(int) = isspace, count = 0;
    for (int c = -128; c < 256; c++)
        count += toupper(c) == upper(c) && tolower(c) == lower(c) &&
                 !isalpha(c) == !letter(c) && !isspace(c) == !space(c);
    return count;
}"""
    assert trotter.lines(script("agreeing(n)", code)) == ["(384)", "(384)", "()"]


def test_a_call_is_made_for_each_row(trotter):
    code = """int next(void) { static int n; return ++n; }
int sum(int x) { static int n; return n += x; }"""
    assert trotter.lines(script("next(), sum(5)", code)) == ["(1,5)", "(2,10)", "(3,15)"]


AGGREGATES = r"""
#include <string.h>
typedef struct { __int128 sum; _Alignas(64) long double count; } Wide;
static void Wide_add(Wide *s, long x) { s->sum += x; s->count += (uintptr_t)s % 64 == 0; }
static void Wide_merge(Wide *s, const Wide *t) { s->sum += t->sum; s->count += t->count; }
static long Wide_result(const Wide *s) { return s->sum + (long)s->count; }
struct Least { int n; char text[20000]; };
void Least_init(struct Least *s) { s->n = 1 << 30; }
void Least_add(struct Least *s, int n, const char *text) {
    if (n < s->n) { s->n = n; strcpy(s->text, text); }
}
void Least_merge(struct Least *s, const struct Least *t) { Least_add(s, t->n, t->text); }
const char *Least_result(const struct Least *s) { return s->text; }
"""


@pytest.mark.parametrize("flags", [THREADS, [*THREADS, "-memory", "1"], ["-t", "All"]])
def test_aggregates(trotter, flags):
    write_many(trotter)
    expected = [f"({k},{sum(n + 1 for n in range(k, 20000, 97))},w{k},x{k})" for k in range(97)]
    text = script("group, Wide(t.n), Least(t.n, t.s)", AGGREGATES, "(GROUP t BY n % 97)")
    assert trotter.lines(text, *flags) == expected
    query = "DUMP (SELECT n % 97, Wide(n), Least(n, s) FROM t GROUP BY 1);"
    assert trotter.lines(script("n", AGGREGATES, output=query), *flags) == expected


def test_aggregate_of_no_rows_is_null(trotter):
    query = "DUMP (SELECT Wide(n), Least(n, s), COUNT(*) FROM t WHERE n > 9);"
    assert trotter.lines(script("n", AGGREGATES, output=query)) == ["(,,0)"]


def test_the_example(trotter):
    text = (ROOT / "examples/visits.tsv").read_text()
    trotter.write("visits.tsv", text)
    sections = {}
    for _, _, _, page, seconds, _ in map(str.split, text.splitlines()):
        sections.setdefault(page.split("/")[1] or "home", []).append(int(seconds))
    assert trotter.lines((ROOT / "examples/inline_c.pig").read_text()) == [
        f"({name},{round(statistics.geometric_mean(seconds))})"
        for name, seconds in sorted(sections.items())
    ]


def test_printing_goes_to_standard_error(trotter):
    code = r"""
#include <stdio.h>
#include <unistd.h>
int f(int n) {
    printf("a%d", n); printf("b\n"); putchar('c'); fputs("d", stdout);
    return write(1, "e", 1);
}"""
    done = trotter.run(script("f(n)", code))
    assert done.stdout == "(1)\n(1)\n()\n"
    assert "a3b\ncdea-4b\ncde" in done.stderr


def test_cached_code_needs_no_compiler(trotter):
    text = script("f(n)", "int f(int n) { return n + 1; }")
    assert trotter.lines(text) == trotter.lines(text, env={"PATH": "/nowhere"})
    report = trotter.error(text.replace("+ 1", "+ 2"), env={"PATH": "/nowhere"})
    assert "needs a C compiler" in report
    assert len(os.listdir(trotter.folder / "cache/trotter")) == 1


def test_changed_header_is_compiled_again(trotter):
    for step in 1, 2:
        trotter.write("step.h", f"int f(int n) {{ return n + {step}; }}")
        assert trotter.lines(script("f(n)", '#include "step.h"'))[0] == f"({3 + step})"


def test_flags_and_libraries(trotter):
    code = "#include <zlib.h>\nlong f(const char *s) { return crc32(0, (const Bytef *)s, SIZE); }"
    lines = trotter.lines(script("f(s)", code), env={"CFLAGS": "-DSIZE=1", "LDLIBS": "-lz"})
    assert lines[1] == "(1908338681)"


@pytest.mark.parametrize(
    ("items", "code", "messages"),
    [
        ("f(n)", "\n\nint f(int n) { return n +; }", ["script.pig:7:", "does not compile"]),
        ("f(n)", "int f(int n) { return n;", ["script.pig:5:", "at end of input"]),
        ("f(n)", "int f(int n) { return g(n); }", ["script.pig:5:", "implicit declaration"]),
        ("f(n)", "\n#include <absent.h>", ["script.pig:6:", "absent.h"]),
        ("f(n)", "int g(int); int f(int n) { return g(n); }", ["undefined reference", "LDLIBS"]),
        ("f(n)", "static int f(int n) { return n; }", ["no function named f"]),
        ("f(n)", "int f(int *n) { return *n; }", ["script.pig:2:", "no type for the int *"]),
        ("f(n)", "void f(int n) {}", ["no type for the void that f returns"]),
        ("f(n, n)", "int f(int n) { return n; }", ["f does not take (int, int)"]),
        ("f(s)", "int f(int n) { return n; }", ["f does not take (chararray)"]),
        ("f(n)", "int f(unsigned n) { return n; }", ["does not fit", "'-4'"]),
        ("f('a\\u0000b')", "int f(char *s) { return *s; }", ["zero byte"]),
        (
            "N(TOBAG(n))",
            "struct N { int n; }; void N_add(struct N *s, int n) {}",
            ["needs a function N_merge"],
        ),
        ("Least(TOBAG(n), TOBAG(s))", AGGREGATES, ["fields of one bag"]),
    ],
)
def test_error(trotter, items, code, messages):
    report = trotter.error(script(items, code))
    for message in messages:
        assert message in report


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("*(volatile int *)8 = 1", "bad pointer"),
        ("return deep(n)", "too deep a recursion"),
        ("assert(!n)", "aborted"),
        ("exit(0)", "called exit"),
        ("__builtin_trap()", "trap"),
    ],
)
def test_crash_names_the_function_and_stores_nothing(trotter, statement, message):
    write_many(trotter)
    code = f"""#include <assert.h>
#include <stdlib.h>
static int deep(int n) {{ volatile char pad[200]; pad[0] = n; return deep(n + 1) + pad[0]; }}
int boom(int n, const char *s) {{ if (n == 15000) {statement}; return n; }}"""
    report = trotter.error(script("boom(n, s)", code, output="STORE r INTO 'out';"), *THREADS)
    assert "script.pig:8: error: the C function boom " in report
    assert message in report
    assert "(15000, 'w15000,x15000')" in report
    assert not (trotter.folder / "out").exists()


def test_crash_in_an_aggregate(trotter):
    code = AGGREGATES.replace("return s->text;", "return (char *)8;")
    report = trotter.error(script("Least(t.n, t.s)", code, "(GROUP t ALL)"))
    assert "the C function Least_result crashed" in report
