"""Functions in C#, Java, JavaScript and Ruby, on the real runtimes.

C# runs on whichever the engine would choose: .NET if its SDK is in PATH, and else Mono.
"""

import os
import signal
import subprocess
import time
from collections import defaultdict

import pytest
from conftest import ROOT
from test_python import SMALL_BATCHES, is_running, over


def block(language, code):
    return f"#{language}\n{code.strip()}\n#END{language}"


def each_language(**codes):
    return pytest.mark.parametrize(
        "code", [block(name, code) for name, code in codes.items()], ids=list(codes)
    )


SAME = {
    "CS": "public static object same(object x = null) => x;",
    "JAVA": "public static Object same(Optional<Object> x) { return x; }",
    "JS": "const same = (x) => x;",
    "RUBY": "def same(x) = x",
}
MOMENT = "1969-07-20T20:17:40.001-05:30"


@each_language(**SAME)
def test_values_go_there_and_back(trotter, code):
    values = {
        "boolean": "true",
        "long": "-9223372036854775808",
        "float": "0.5",
        "double": "1.0E300",
        "biginteger": "123456789012345678901234567890",
        "bigdecimal": "1.25",
        "chararray": "zoë\0?😀\udcff\udcc3",
        "bytearray": "a\0\udcff",
        "map[chararray]": "[k#v]",
    }
    if "#JS" not in code:  # whose tuples come back as maps, unless a schema says otherwise
        values["(a:chararray, b:{(c:int)})"] = "(x,{(1),()})"
        values["{}"] = "{(1),(2,3)}"
    row = "\t".join(values.values()).encode(errors="surrogateescape")
    schema = ", ".join(f"x{i}:{kind}" for i, kind in enumerate(values))
    calls = "".join(f"same(x{i}), " for i in range(len(values))) + f"same(ToDate('{MOMENT}'))"
    assert trotter.lines(over(trotter, row + b"\n\n", schema, calls, code)) == [
        f"({','.join(values.values())},{MOMENT})",
        f"({',' * len(values)}{MOMENT})",
    ]


@each_language(
    CS="""
#region A directive may come first
public class Point { public int x; public string label { get; set; } }
#endregion
public static List<Point> moved(Point[] all, int by) =>
    all.Select(p => new Point { x = p.x + by, label = p.label }).ToList();
public static Dictionary<string, double[]> halves(IDictionary<string, long> m) =>
    m.ToDictionary(e => e.Key, e => new[] { e.Value / 2.0 });
public static decimal cents(decimal d) => d * 100;
public static DateTime later(DateTime t) => t.AddDays(1);
public static byte[] backwards(byte[] b) => b.Reverse().ToArray();
public static int total(params int[] all) => all.Sum();
public static int known(int? n) => n ?? -1;
""",
    JAVA="""
import java.math.BigDecimal;
public class Point { public int x; public String label; }
record Moved(int x, String label) {}
public static List<Moved> moved(Point[] all, int by) {
    return Arrays.stream(all).map(p -> new Moved(p.x + by, p.label)).toList();
}
public static Map<String, double[]> halves(Map<String, Long> m) {
    Map<String, double[]> out = new TreeMap<>();
    m.forEach((k, v) -> out.put(k, new double[] {v / 2.0}));
    return out;
}
public static BigDecimal cents(BigDecimal d) { return d.multiply(BigDecimal.valueOf(100)); }
#ENDJAVA
#JAVA
// A later block has imports too.
import java.time.Instant;
public static Instant later(Instant t) { return t.plusSeconds(86400); }
public static byte[] backwards(byte[] b) { return new byte[] {b[1], b[0]}; }
public static int total(int... all) { return Arrays.stream(all).sum(); }
public static int known(Integer n) { return n == null ? -1 : n; }
""",
)
def test_types_come_from_the_signature(trotter, code):
    script = over(
        trotter,
        "{(1,a),(2,b)}\t[k#3]\t1.25\t2024-02-28T01:02:03Z\tab\t\n",
        "ps:{(n:int, s:chararray)}, m:map[], d:bigdecimal, t:datetime, y, n:int",
        "moved(ps, 10) AS ps, halves(m) AS m, cents(d) AS d, later(t) AS t, backwards(y) AS y, "
        "total(1, 2, 3) AS sum, total(n) AS none, known(n) AS n",
        code,
        end="DESCRIBE r; DUMP r;",
    )
    assert trotter.lines(script) == [
        "r: {ps: {(x: int,label: chararray)},m: map[{(double)}],d: bigdecimal,t: datetime,"
        "y: bytearray,sum: int,none: int,n: int}",
        "({(11,a),(12,b)},[k#{(1.5)}],125.00,2024-02-29T01:02:03.000Z,ba,6,,-1)",
    ]


def test_csharp_text_of_every_length_with_another_letter_at_every_place(trotter):
    texts = [
        "abcdefghi"[:at] + letter + "jklmnopqr"[:rest]
        for letter in "zéĀ"
        for at in range(9)
        for rest in range(9)
    ]
    code = "#CS\npublic static string sized(string s) => s.Length + s;\n#ENDCS"
    script = over(trotter, "".join(f"{text}\n" for text in texts), "s:chararray", "sized(s)", code)
    assert trotter.lines(script) == [f"({len(text)}{text})" for text in texts]


def test_csharp_value_tuples_name_their_fields_and_defaults_apply(trotter):
    code = """
using System.Text.RegularExpressions;
public static IEnumerable<(string word, int size)> Words(string s, int least = 2) =>
    Regex.Split(s, " +").Where(w => w.Length >= least).Select(w => (w, w.Length));
"""
    end = "DESCRIBE r; DUMP r;"
    script = over(trotter, "a bc  def\n", "s", "Words(s) AS w", block("CS", code), end)
    assert trotter.lines(script) == ["r: {w: {(word: chararray,size: int)}}", "({(bc,2),(def,3)})"]


@each_language(
    CS="public static int f(IEnumerable<int> all) => all.Sum();",
    JAVA="public static int f(int[] all) { return all.length; }",
)
def test_a_null_in_a_bag_is_not_taken_for_zero(trotter, code):
    message = trotter.error(over(trotter, "{(1),()}\n", "b:{(n:int)}", "f(b)", code))
    assert "a null inside an argument does not fit" in message


@each_language(
    CS="""
class Seen { public int count; }
public class Top {
    Dictionary<string, Seen> seen = new Dictionary<string, Seen>();
    SortedSet<long> best = new SortedSet<long>(Comparer<long>.Create((a, b) => b.CompareTo(a)));
    void Count(string word, int n) {
        if (!seen.ContainsKey(word)) seen[word] = new Seen();
        seen[word].count += n;
    }
    public void Add(string word, long n) { Count(word, 1); best.Add(n); }
    public void Merge(Top other) {
        foreach (var word in other.seen.Keys) Count(word, other.seen[word].count);
        best.UnionWith(other.best);
    }
    public string Result() => $"{seen.Count} {seen.Values.Max(s => s.count)} {best.First()}";
}""",
    JAVA="""
class Seen { int count; }
public class Top {
    Map<String, Seen> seen = new HashMap<>();
    PriorityQueue<Long> best = new PriorityQueue<>((a, b) -> Long.compare(b, a));
    void count(String word, int n) { seen.computeIfAbsent(word, w -> new Seen()).count += n; }
    public void add(String word, long n) { count(word, 1); best.add(n); }
    public void merge(Top other) {
        other.seen.forEach((word, s) -> count(word, s.count));
        best.addAll(other.best);
    }
    public String result() {
        int most = seen.values().stream().mapToInt(s -> s.count).max().getAsInt();
        return seen.size() + " " + most + " " + best.peek();
    }
}""",
    JS="""
class Seen { count = 0; get total() { return this.count; } }
class Top {
  seen = new Map();
  best = 0;
  count(word, n) { (this.seen.get(word) ?? this.seen.set(word, new Seen()).get(word)).count += n; }
  add(word, n) { this.count(word, 1); this.best = Math.max(this.best, n); }
  merge(other) {
    other.seen.forEach((s, word) => this.count(word, s.total));
    this.best = Math.max(this.best, other.best);
  }
  result() {
    const most = Math.max(...[...this.seen.values()].map((s) => s.total));
    return `${this.seen.size} ${most} ${this.best}`;
  }
}""",
    RUBY="""
class Top
  attr_reader :seen
  def initialize = @seen = Hash.new { |table, word| table[word] = [] }
  def add(word, n) = @seen[word] << n
  def merge(other) = other.seen.each { |word, all| @seen[word].concat(all) }
  outputSchema 'top:chararray'
  def result = "#{@seen.size} #{@seen.values.map(&:size).max} #{@seen.values.flatten.max}"
end""",
)
@pytest.mark.parametrize("flags", [(), SMALL_BATCHES], ids=["whole", "saved and merged"])
def test_aggregates(trotter, code, flags):
    rows = [(n % 41, f"w{n * n % 7}", n) for n in range(900)]
    trotter.write("in", "".join(f"{k}\t{w}\t{n}\n" for k, w, n in rows) + "99\tw\t\n")
    groups = defaultdict(lambda: defaultdict(list))
    for key, word, n in rows:
        groups[key][word].append(n)
    script = f"""a = LOAD 'in' AS (k:int, w:chararray, n:int);
        r = FOREACH (GROUP a BY k) GENERATE group, Top(a.(w, n)); DUMP r;\n{code}\n"""
    assert trotter.lines(script, *flags) == [
        f"({key},{len(seen)} {max(map(len, seen.values()))} {max(map(max, seen.values()))})"
        for key, seen in groups.items()
    ] + ["(99,)"]


def fails(trotter, code, *flags, **options):
    """The message of a STORE of f(n), which must store nothing. The code starts on line 5."""
    end = "STORE r INTO 'out';"
    script = over(trotter, "1\ta\n2\tb\n3\tc\n", "n:int, s:chararray", "f(n, s)", code, end)
    message = trotter.error(script, *flags, **options)
    assert {path.name for path in trotter.folder.iterdir()} <= {"in", "script.pig"}
    return message


@each_language(
    CS="public static int f(int n, string s) {\n  int x = n;\n  return missing;\n}",
    JAVA="public static int f(int n, String s) {\n  int x = n;\n  return missing;\n}",
    JS="function f(n, s) {\n  let x = n;\n  return x missing;\n}",
    RUBY="def f(n, s)\n  x = n\n  x = ) missing\nend",
)
def test_a_compile_error_gives_its_line(trotter, code):
    message = fails(trotter, code)
    assert message.startswith("script.pig:7:3: error:")
    assert "does not compile" in message or "SyntaxError" in message


@each_language(
    CS='public static int f(int n, string s) {\n  if (n == 2)\n    throw new Exception("two");\n'
    "  return n;\n}",
    JAVA="public static int f(int n, String s) throws Exception {\n  if (n == 2)\n"
    '    throw new Exception("two");\n  return n;\n}',
    JS="function f(n, s) {\n  if (n == 2)\n    throw new Error('two');\n  return n;\n}",
    RUBY="def f(n, s)\n  if n == 2\n    raise Exception, 'two'\n  end\nend",
)
def test_an_exception_gives_the_line_function_and_arguments(trotter, code):
    first = fails(trotter, code).splitlines()[0]
    assert first.startswith("script.pig:7:5: error: f(2, 'b') failed: ")
    assert first.endswith(": two")


@each_language(
    CS="public static object f(int n, string s) => n == 2 ? new Random() : null;",
    JAVA="public static Object f(int n, String s) { return n == 2 ? new Random() : null; }",
    JS="function f(n, s) { return n == 2 ? [n] : n; }\nf.outputSchema = 'n:int';",
    RUBY="outputSchema 'n:int'; def f(n, s) = n == 2 ? [n] : n",
)
def test_a_result_of_the_wrong_type(trotter, code):
    assert fails(trotter, code).startswith("script.pig:5:1: error: f(2, 'b') failed: it returned ")


@each_language(
    CS="public static int f(int n, string s) { Environment.Exit(3); return 0; }",
    JAVA="public static int f(int n, String s) { System.exit(3); return 0; }",
    JS="function f() { process.exit(3); }",
    RUBY="def f(*) = exit(3)",
)
def test_a_worker_that_exits(trotter, code):
    assert "exited with status 3" in fails(trotter, code)


@each_language(
    CS="public static int f(int n, string s) => f(n, s) * f(n, s);",
    JAVA="public static int f(int n, String s) { return f(n, s) * 2; }",
    JS="function f(n) { return f(n) * 2; }",
    RUBY="def f(n, s) = f(n, s) * 2",
)
def test_endless_recursion(trotter, code):
    message = fails(trotter, code).lower()
    assert "stack" in message
    assert "standard output" not in message


def test_a_crash_in_native_code(trotter):
    code = """public static int f(int n, string s) {
        System.Runtime.InteropServices.Marshal.Copy(new byte[9], 0, (IntPtr)0x123456789, 9);
        return n; }"""
    assert "f failed: C# was killed by signal" in fails(trotter, block("CS", code))


def test_ruby_functions_may_have_the_names_of_its_own_methods(trotter):
    names = ["method", "hash", "format", "test", "open", "name", "write", "text"]
    code = "".join(f"def {name}(n) = n + {i}\n" for i, name in enumerate(names))
    script = over(trotter, "0\n", "n:int", ", ".join(f"{n}(n)" for n in names), block("RUBY", code))
    assert trotter.lines(script) == ["(0,1,2,3,4,5,6,7)"]


@each_language(
    CS="""public class Keep { Func<int> last; public void Add(int n) { last = () => n; }
        public void Merge(Keep other) {} public int Result() => last(); }""",
    JAVA="""class Keep { Object last; void add(int n) { last = new Object(); }
        void merge(Keep other) {} int result() { return 1; } }""",
    JS="class Keep { #n; add(n) { this.#n = n; } merge() {} result() { return this.#n; } }",
)
def test_a_state_that_cannot_be_copied_is_an_error(trotter, code):
    trotter.write("in", "".join(f"{n % 41}\n" for n in range(900)))
    script = "a = LOAD 'in' AS (n:int); r = FOREACH (GROUP a BY n) GENERATE Keep(a.n); DUMP r;\n"
    assert "cannot be passed between workers" in trotter.error(f"{script}{code}\n", *SMALL_BATCHES)


@each_language(
    CS="public static int f(int n) => n;\npublic static int f(long n) => 1;",
    JAVA="public static int f(int n) { return n; }\npublic static int f(long n) { return 1; }",
)
def test_overloads_are_refused(trotter, code):
    assert "two public methods are called f" in fails(trotter, code)


@pytest.mark.parametrize(
    "language, program", [("CS", "mcs"), ("JAVA", "java"), ("JS", "node"), ("RUBY", "ruby")]
)
def test_a_missing_runtime(trotter, language, program):
    message = fails(trotter, block(language, SAME[language]), env={"PATH": "/nowhere"})
    assert f"'{program}'" in message
    assert "hint: Install" in message


@each_language(
    CS='public static int f(int n) { Console.Write("é"); Console.WriteLine(n); return n; }',
    JAVA='public static int f(int n) { System.out.println("é" + n); return n; }',
    JS="function f(n) { process.stdout.write('é'); console.log(n); return BigInt(n); }",
    RUBY="def f(n)\n  STDOUT.print 'é'\n  puts n\n  n\nend",
)
def test_printing_goes_to_standard_error(trotter, code):
    done = trotter.run(over(trotter, "7\n", "n:int", "f(n)", code), env={"LC_ALL": "C"})
    assert (done.stdout, done.stderr) == ("(7)\n", "é7\n")


@each_language(
    CS="public static int f(int n) {\n"
    "Console.WriteLine(System.Diagnostics.Process.GetCurrentProcess().Id); for (;;) {} }",
    JAVA="public static int f(int n) {\n"
    "System.out.println(ProcessHandle.current().pid()); for (;;) {} }",
    JS="function f() { console.log(process.pid); for (;;); }",
    RUBY="def f(*)\n  puts Process.pid\n  sleep\nend",
)
@pytest.mark.parametrize("victim", ["engine", "worker"])
def test_when_one_side_is_killed_the_other_ends(trotter, code, victim):
    script = trotter.write("script.pig", over(trotter, "1\n", "n:int", "f(n)", code))
    command = [trotter.command, script]
    with subprocess.Popen(command, cwd=trotter.folder, stderr=subprocess.PIPE, text=True) as engine:
        worker = int(engine.stderr.readline())
        os.kill(engine.pid if victim == "engine" else worker, signal.SIGKILL)
        assert victim == "engine" or "signal 9" in engine.stderr.read()
    deadline = time.monotonic() + 30
    while is_running(worker):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("language", ["CS", "JAVA"])
def test_code_is_compiled_once(trotter, language):
    script = over(trotter, "a\n", "s", "same(s)", block(language, SAME[language]))
    cache = trotter.folder / "cache"
    changes = []
    for _ in range(2):
        assert trotter.lines(script, env={"XDG_CACHE_HOME": str(cache)}) == ["(a)"]
        changes.append((cache / "trotter").stat().st_mtime_ns)
    assert changes[0] == changes[1]


@pytest.mark.parametrize("language", ["csharp", "java", "javascript", "ruby"])
def test_the_examples(trotter, seconds_by_folder, language):
    expected = [f"({name},{max(times) - min(times)})" for name, times in seconds_by_folder]
    assert trotter.lines((ROOT / f"examples/inline_{language}.pig").read_text()) == expected
