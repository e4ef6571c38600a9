"""Piglet programs, on the real ruby and through the engine."""

import json
import os
import random
import shutil
import subprocess

import pytest
from conftest import COMMAND, ROOT

PIGLET = ROOT / "hosts/ruby/piglet"
START = """\
a = load 'a', :schema => [[:k, :chararray], [:n, :int], [:x, :double]]
b = load 'b', :schema => [%w[k chararray], %w[name chararray]]
"""


@pytest.fixture
def piglet(trotter):
    trotter.name = "job.rb"
    trotter.write("a", "p\t1\t0.5\nq\t2\t1.5\np\t3\t\n")
    trotter.write("b", "p\tPear\nr\tRye\n")
    trotter.write("nested", "(1,u)\t{(2),(4)}\t[it's#7]\n")
    return trotter


def one(expression):
    return f"a.foreach {{ [{expression}] }}"


def kept(condition):
    return f"a.filter {{ {condition} }}.foreach {{ n }}"


def grouped(body):
    return f"a.group(:k).nested_foreach {{ {body} }}"


NESTED = """load('nested', :schema =>
    [[:t, :tuple, [[:i, :int], :type]], [:g, :bag, [[:size, :int]]], [:m, :map, :int]])"""

ROWS = {
    # Relations
    "a.group(:k, :n).foreach { group }": "((p,1)) ((p,3)) ((q,2))",
    "a.group([:k], :parallel => 2).foreach { [self[0], self[1].n.sum] }": "(p,4) (q,2)",
    "a.group(:all).foreach { |r| [r.group, r[a].count] }": "(all,3)",
    "a.group(a.n % 2).foreach { [group, self[1].n.max] }": "(0,2) (1,3)",
    "a.group { n > 1 }.foreach { [group, self[1].n.min] }": "(false,1) (true,2)",
    "a.foreach { k }.distinct(:parallel => 2)": "(p) (q)",
    "a.order(:k, [:n, :desc], :parallel => 2).limit(2)": "(p,3,) (p,1,0.5)",
    "b.sample(1.0).union(b.sample(0.0))": "(p,Pear) (r,Rye)",
    "b.union(b).order(:k).foreach { k }": "(p) (p) (r) (r)",
    "a.limit(1).union(b.limit(1), :onschema => true).order(:n)": "(p,,,Pear) (p,1,0.5,)",
    "a.limit(1).cross(b).foreach { [n, self[b, :k]] }.order(1)": "(1,p) (1,r)",
    "a.join(a => :k, b => :k, :using => :replicated).foreach { [n, name] }": "(1,Pear) (3,Pear)",
    "a.join(a => [:k, :n], a.copy => [:k, :n]).foreach { self[4] }.order(0)": "(1) (2) (3)",
    "a.join(a => :k, b => :k, :outer => :full).foreach { [n, name] }.order(:n)": (
        "(,Rye) (1,Pear) (2,) (3,Pear)"
    ),
    "a.cogroup(a => [:k, :inner], b => [:k, :outer]).foreach { [group, self[b].empty?] }": (
        "(p,false) (q,true)"
    ),
    "a.split { [n < 2, n > 2] }.last": "(p,3,)",
    "a.split { [n < 2] }.first": "(p,1,0.5)",
    "a.split { [x > 1, :otherwise] }.last": "(p,1,0.5)",
    "a.split { [x > 1, :otherwise_all] }.last": "(p,1,0.5) (p,3,)",
    "a.rank([:k, :desc], :dense => true).foreach { [self[0], k] }": "(1,q) (2,p) (2,p)",
    "b.rank": "(1,p,Pear) (2,r,Rye)",
    "a.cube(:k).foreach { [group, cube.n.sum] }": "(,6) (p,4) (q,2)",
    "b.limit(1).rollup(:k, :name).foreach { group.flatten }": "(,) (p,) (p,Pear)",
    "a.assert('positive') { n > 0 }.foreach { n }": "(1) (2) (3)",
    "b.stream(:command => %q(awk '{print $2 \"\\t\" NR}'), :schema => [:w, [:i, :int]])": (
        "(Pear,1) (Rye,2)"
    ),
    "a.stream([b], :command => 'wc -l')": "(5)",
    "define :cut, :command => 'cut -d, -f2 rows', :ship => 'a', :output => :stdout,"
    " :input => {:from => 'rows', :using => [:pig_storage, ',']}; b.stream(:cut)": "(Pear) (Rye)",
    "define :same, :command => 'cat', :input => [{:from => :stdin, :using => :pig_storage}];"
    " b.stream(:same)": "(p,Pear) (r,Rye)",
    "load('b', :using => :text_loader).foreach { self[0].size }": "(6) (5)",
    "load('b', :using => \"PigStorage('e')\").foreach { self[1] }": "(ar) ()",
    "top = a.group(:all).foreach { self[1].n.max.as(:n) }; a.filter { n == top.scalar(:n) }": (
        "(p,3,)"
    ),
    "pig_latin 'DEFINE over(r, m) RETURNS s { $s = FILTER $r BY n > $m; };'; macro(:over, a, 2)": (
        "(p,3,)"
    ),
    # Nested blocks
    grouped("big = self[1].filter { n > 1 }; [group, big.count]"): "(p,1) (q,1)",
    grouped("self[1].order([:n, :desc]).limit(1).n.flatten"): "(3) (2)",
    grouped("[self[1].k.distinct, self[1].sample(1).count]"): "({(p)},2) ({(q)},1)",
    grouped("self[1].foreach { |r| r.n * 2 }"): "({(2),(6)}) ({(4)})",
    grouped("self[1].cross(self[1].limit(2).n).count"): "(4) (1)",
    grouped("[self[1].n.avg, self[1].field(:k, :n).count_star]"): "(2.0,2) (2.0,1)",
    grouped("self[1].n.diff(self[1].limit(1).n)"): "({(3)}) ({})",
    # Expressions
    kept("k == 'p'"): "(1) (3)",
    kept("k != 'p'"): "(2)",
    kept("n.ne(2).and(n >= 2).or(n <= 1)"): "(1) (3)",
    kept("!((n > 1) & (n < 3) | (k == 'none'))"): "(1) (3)",
    kept("x.null?.not"): "(1) (2)",
    kept("x.not_null?.and(2 < n + 1)"): "(2)",
    kept("x == nil"): "(3)",
    kept("k.matches(/\\w(?<!Q)/i)"): "(1) (3)",
    kept("k.matches('[q]')"): "(2)",
    kept("n.in?(1, 3..4).and(n.in?([]).not)"): "(1) (3)",
    kept("n.between?(2, 3)"): "(2) (3)",
    kept("(10..3000).map { |i| n == i }.reduce(n == 2, :or)"): "(2)",
    one("10 - (n - 1), 10 - n - 1, (n + 1) * 2, 7 / n"): "(10,8,4,7) (9,7,6,3) (8,6,8,2)",
    one("-n, n.neg.neg, n - -1, -literal(-5)"): "(-1,1,2,5) (-2,2,3,5) (-3,3,4,5)",
    one("(n + 1).cast(:double) / 4, n * 2**40"): (
        "(0.5,1099511627776) (0.75,2199023255552) (1.0,3298534883328)"
    ),
    one("test(n > 1, 'big', k), n == 2, literal('k'), 'k', 4"): (
        "(p,false,k,p,4) (big,true,k,q,4) (big,false,k,p,4)"
    ),
    one("choose(k, 'p' => 1, :else => 0), choose(n < 2 => 'low', n < 3 => 'mid')"): (
        "(1,low) (0,mid) (1,)"
    ),
    one("k.concat('-', k), UPPER(k), call(:ABS, -n), raw('n + 1') * 2"): (
        "(p-p,P,1,4) (q-q,Q,2,6) (p-p,P,3,8)"
    ),
    "b.limit(1).foreach { concat(k, ' ', name).tokenize.flatten.as(:word) }": "(p) (Pear)",
    "define :swap, :function => 'REPLACE'; b.foreach { swap(name, 'e', \"'\") }": "(P'ar) (Ry')",
    NESTED + '.foreach { [t.type, t[0], g.field(:size).sum, m.get("it\'s") + 1] }': "(u,1,6,8)",
    "load('b', :schema => [:p, :test]).foreach { [test, p] }": "(Pear,p) (Rye,r)",
    # The two styles of block
    "@step = 10; def twice(f) f * literal(2) end; def base; 100 end;"
    " a.foreach { |r| [twice(r.field(:n)) + @step + base] }": "(112) (114) (116)",
    "def n; 0 end; def least; 2 end; a.filter { n > least }": "(p,3,)",
    "k = 5; a.limit(1).foreach { |r| [k, r.k, n] }": "(5,p,1)",
    "b.foreach { |r| r.schema.field_names.reverse.map { |f| r.field(f) } }": "(Pear,p) (Rye,r)",
    "module Piglet; module Relation; module Relation\n"
    "def counts(key) group(key).foreach { [group, self[1].count] } end\n"
    "end; end; end; a.counts(:k)": "(p,2) (q,1)",
    "(1..3000).reduce(b) { |r, _| r.filter { k != 'r' } }": "(p,Pear)",
    # Parameters
    "default :least, 3; declare :file, 'a'; load('$file').filter { self[1] >= '$least' }": "(p,3,)",
    "declare :key, 'echo q', :backticks => true; a.filter { k == '$key' }": "(q,2,1.5)",
}


@pytest.mark.parametrize("program", ROWS)
def test_rows(piglet, program):
    assert piglet.lines(f"{START}dump(begin\n{program}\nend)") == ROWS[program].split()


def awkward_strings():
    pieces = [*"'\"`\\$\n\r\t;é ", "$name", "${name}", "\\u0041", "--", "/*", "\x01", "\0", "😀"]
    choose = random.Random(6)
    mixed = ["".join(choose.choices(pieces, k=choose.randint(1, 6))) for _ in range(200)]
    return [*pieces, *mixed, "'); rmf a; --", "\n#PYTHON\n"]


def test_a_string_stays_a_string(piglet):
    strings = awkward_strings()
    piglet.write("strings.json", json.dumps(strings))
    program = """
require 'json'
pig_latin "def hexed(text: str) -> str: return text.encode().hex()"
JSON.parse(File.read('strings.json', encoding: 'UTF-8')).each_with_index do |text, i|
  declare "p#{i}", text
  dump b.limit(1).foreach { [hexed(text), hexed("$p#{i}")] }
end"""
    expected = [f"({text.encode().hex()},{text.encode().hex()})" for text in strings]
    assert piglet.lines(START + program) == expected


def test_paths_and_parameters(piglet):
    program = """store b, "it's $cost\\\\"; store b, '$out/x', :using => [:pig_storage, ',']"""
    piglet.lines(START + program, "-p", "out=the place")
    assert piglet.stored("it's $cost\\") == ["p\tPear", "r\tRye"]
    assert piglet.stored("the place/x") == ["p,Pear", "r,Rye"]
    assert piglet.lines("dump load(param(:in))", "-dryrun")[0] == "relation_1 = LOAD '${in}';"


def test_commands_and_registered_functions(piglet):
    piglet.write("f.py", "@outputSchema('n:int')\ndef twice(n): return 2 * n\n")
    piglet.write("m.pig", "DEFINE two(r) RETURNS x, y { $x = LIMIT $r 1; $y = LIMIT $r 2; };")
    program = """
register 'f.py', :using => :jython, :as => :mine
import 'm.pig'
set :default_parallel, 2
mkdir 'd'; cp 'b', 'd/$x'; mv 'd', 'e'; cat 'e/$x'; rmf 'e'
dump macro(:two, a, :returns => 2).last.foreach { mine.twice(n) }
describe b.as(:fruit)
store a.group(:k), 'out'"""
    assert piglet.lines(START + program) == (
        ["p\tPear", "r\tRye", "(2)", "(4)", "fruit: {k: chararray,name: chararray}"]
    )
    assert len(list(piglet.folder.glob("out/part-*"))) == 2
    assert not (piglet.folder / "e").exists()


def test_standard_input_is_the_scripts(piglet):
    assert piglet.lines("store load('-').limit(1), '-'", stdin=None, input="x\ny\n") == ["x"]


def test_running_and_reading_results(piglet):
    program = START + "store b, 'out'; run; p File.exist?('out'); p a.rows"
    rows = '[["p", 1, 0.5], ["q", 2, 1.5], ["p", 3, nil]]'
    assert piglet.lines(program, "-dryrun")[:2] == ["false", rows]
    assert piglet.lines(program) == ["true", rows]


SCHEMAS = {
    "a.schema.field_names": "[:k, :n, :x]",
    "b.schema.field_names": '["k", "name"]',
    "[b.schema.field_type(:name), a.schema.field_type('n'), a.schema.field_type(2)]": (
        "[:chararray, :int, :double]"
    ),
    "load('a').schema": "nil",
    "a.group(:k).schema.field_names": "[:group, :relation_1]",
    "a.group(:k).schema.field_type(1).class": "Piglet::Schema::Bag",
    "a.group(:k, :n).schema.field_type(:group).field_names": "[:k, :n]",
    "a.group(:k).foreach { [self[1].n.avg, group.as('key')] }.schema": "(double, key:chararray)",
    "a.foreach { n + x }.schema.field_names": "[nil]",
    "a.join(a => :k, b => :k).schema.field_names[1]": ':"relation_1::n"',
    "b.foreach { [k.as(:k), name] }.schema.field_names": '[:k, "name"]',
    "a.join(a => :k, b => :k).schema.field_type(:name)": ":chararray",
    "a.cogroup(a => :k, b => :k).schema.field_type(:group)": ":chararray",
    "a.foreach { n }.union(a.foreach { x }).schema": "(n:double)",
    NESTED + ".schema": "(t:(i:int, type:bytearray), g:{(size:int)}, m:map[int])",
    f"load('a', :schema => {NESTED}.schema).schema.field_type(:g)": "{(size:int)}",
    "load('a', :schema => [%i[g bag], %i[t tuple], %i[m map]]).schema": "(g:{()}, t:(), m:map[])",
}


@pytest.mark.parametrize("question", SCHEMAS)
def test_schemas(piglet, question):
    assert piglet.lines(f"{START}p({question})") == [SCHEMAS[question]]


def test_dryrun_prints_what_is_needed_with_the_usual_aliases(piglet):
    program = """
%w[k n].each { |key| store a.group(key).foreach { [self[0], self[1].x.sum.as(:x)] }, key }
store load('c').group(0), 'd', :using => :bin_storage"""
    assert piglet.lines(START + program, "-dryrun") == [
        "relation_1 = LOAD 'a' AS (k:chararray, n:int, x:double);",
        "relation_3 = GROUP relation_1 BY k;",
        "relation_2 = FOREACH relation_3 GENERATE $0, SUM($1.x) AS x;",
        "STORE relation_2 INTO 'k';",
        "relation_5 = GROUP relation_1 BY n;",
        "relation_4 = FOREACH relation_5 GENERATE $0, SUM($1.x) AS x;",
        "STORE relation_4 INTO 'n';",
        "relation_7 = LOAD 'c';",
        "relation_6 = GROUP relation_7 BY $0;",
        "STORE relation_6 INTO 'd' USING BinStorage;",
    ]
    assert not (piglet.folder / "k").exists()


def test_variable_names(piglet):
    program = "input = load 'a'\n[1, 2].each do |n|\n few = input.limit(n)\n dump few\nend"
    assert piglet.lines(program, "-dryrun", "-variable_names") == [
        "input_relation = LOAD 'a';",
        "few = LIMIT input_relation 1;",
        "DUMP few;",
        "few_2 = LIMIT input_relation 2;",
        "DUMP few_2;",
    ]


ERRORS = {
    "c = a.filter { nope > 1 }\ndump c": "nope",
    "c = a.foreach { k * 2 }\nc.schema": "chararray",
    "c = load 'missing'\ndump c": "missing",
    "c = a.foreach { n * 2147483647 }\ndump c": "overflow",
    "a.assert('too small') { n > 1 }\ndump a": "too small",
    "a.filter { n > 1 && n < 3 }": "the condition n > 1 is not used",
    "a.filter { 'p' == k }": "put the field on the left",
    "a.group('k; rmf a')": "is not a name",
    "a.group(:k, :paralel => 2)": "there is no option :paralel",
    "rmf 'my files'": "cannot take the word",
    "a.filter { k.distinct }": "only in a relation's foreach",
    "a.join(a => :k, b => :k).schema.field_type(:k)": "may mean",
    "dump Piglet::Interpreter.new.load('a')": "another interpreter",
    "a.nope(1)": "NoMethodError",
}


@pytest.mark.parametrize("program", ERRORS)
def test_errors_name_the_ruby_line(piglet, program):
    messages = piglet.error(START + program)
    assert messages.startswith("job.rb:3: error: ") and ERRORS[program] in messages


def test_exit_codes_and_checking(piglet):
    assert piglet.run("store load('missing'), 'out'").returncode == 2
    assert piglet.run("a = (").returncode == 6
    assert piglet.run(START + "store a, 'out'", "-check").stderr == "job.rb syntax OK\n"
    assert not (piglet.folder / "out").exists()
    assert "has no output" in piglet.run(START).stderr
    assert "job.rb:3: note: " in piglet.run(START + "dump a.foreach { n / 0 }").stderr


def test_require_finds_the_library(piglet):
    program = """require 'piglet'
interpreter = Piglet::Interpreter.new { @a = load 'a' }
p interpreter.to_pig_latin
puts interpreter.interpret { dump @a }.to_pig_latin { explain }"""
    assert piglet.lines(program) == ['""', "relation_1 = LOAD 'a';", "DUMP relation_1;", "EXPLAIN;"]


def test_the_gem(piglet):
    def run(*words, **options):
        return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout

    home = piglet.folder / "gems"
    run("gem", "build", "piglet.gemspec", "-o", piglet.folder / "piglet.gem", cwd=PIGLET)
    run("gem", "install", "--local", "--no-document", "-i", home, piglet.folder / "piglet.gem")
    piglet.write("one.rb", "def rows; load 'b' end")
    piglet.write("two.rb", "dump rows")
    options = {"cwd": piglet.folder, "env": {**os.environ, "GEM_HOME": home, "TROTTER": COMMAND}}
    script = run(home / "bin/piglet", "one.rb", "two.rb", **options)
    assert script == "relation_1 = LOAD 'b';\nDUMP relation_1;\n"
    assert run(home / "bin/piglet", "--run", "one.rb", "two.rb", **options) == "(p,Pear)\n(r,Rye)\n"


def test_the_example(piglet):
    shutil.copy(ROOT / "examples/visits.tsv", piglet.folder)
    visits = [line.split("\t") for line in (piglet.folder / "visits.tsv").read_text().splitlines()]
    expected = []
    for column in 1, 2, 3:
        for key in sorted({visit[column] for visit in visits}):
            own = [visit for visit in visits if visit[column] == key]
            mean = sum(int(visit[4]) for visit in own) / len(own)
            expected.append(f"{key}\t{mean}\t{sum(int(visit[5]) for visit in own)}")
    piglet.lines((ROOT / "examples/report.rb").read_text())
    assert (
        sum((piglet.stored(f"report/{key}") for key in ("country", "browser", "page")), [])
        == expected
    )


@pytest.mark.parametrize(
    ("statement", "line"), [("explain", "Optimized plan"), ("illustrate", "  r | Rye")]
)
def test_explain_and_illustrate(piglet, statement, line):
    assert line in piglet.lines(START + f"{statement} b")
