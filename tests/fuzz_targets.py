"""What is fuzzed, and from which seeds. A target is a list of scripts that read the file "input",
each with samples of such a file; fuzz/fuzz.c says how an input chooses one.

As a program, it runs targets under libFuzzer: see `make fuzz`.
"""

import argparse
import bz2
import gzip
import json
import os
import re
import resource
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import test_avro
import test_bin_storage
import test_parquet
import test_sequence_file
from conftest import ROOT, Trotter

CONFORMANCE = ROOT / "tests/conformance"
RUNNER = runpy.run_path(str(CONFORMANCE / "run"))
CASES = [RUNNER["read_case"](path) for path in sorted(CONFORMANCE.glob("cases/*/*.case"))]
TABLES = [path.read_bytes() for path in sorted(CONFORMANCE.glob("data/*"))]
ENDINGS = ["gz", "bz2", "zst", "lz4", "snappy", "deflate"]
ALSO_CUT_UP = 0x80
MOST_BYTES = 4096

SIMPLE = "int long float double boolean datetime biginteger bigdecimal chararray".split()
NESTED = ["tuple()", "(a:int, b:(c, d:double))", "bag{}", "{(a:long, b:map[])}", "map[]"]
NESTED += ["map[int]", "map[{(a:datetime)}]"]
MIXED = "a:int, b:chararray, c:double, d:datetime, e"
JSON = "id:long, n:int, s:chararray, d:double, at:(x:int, y), tags:{(t:chararray)}, m:map[]"


def files_for(word):
    """The inputs of the cases whose scripts hold the word."""
    return [file for case in CASES if word in case.script for file in case.files.values()]


def strings_for(word):
    """Each string of such a script as a first line, above the case's other texts."""
    for case in CASES:
        if word in case.script:
            strings = re.findall(r"'((?:[^'\\\n]|\\.)*)'", case.script)
            texts = [s.encode().replace(b"\\\\", b"\\").replace(b"\\'", b"'") for s in strings]
            rest = b"\n".join([*texts, *case.files.values()]).replace(b"\t", b"\n")
            yield from (text + b"\n" + rest[:300] for text in texts if not text.endswith(b".tsv"))


def dump(loader, schema=None, generate="*", name="input"):
    load = f"LOAD '{name}' USING {loader}" + (f" AS ({schema})" if schema else "")
    return f"DUMP (FOREACH ({load}) GENERATE {generate});"


def on_lines(generate):
    return dump("TextLoader()", "s:chararray", generate)


def text():
    plain = TABLES + files_for("PigStorage(") + files_for("TextLoader")
    quoted = files_for("Csv(") + files_for("CSV")
    objects = files_for("JsonLoader")
    bird = "com.twitter.elephantbird.pig.load.JsonLoader"
    return {
        dump("PigStorage()"): plain,
        dump("PigStorage(',')", MIXED): quoted,
        dump("PigStorage('\\t', '-tagFile')", MIXED, "c, e"): plain,
        dump("PigStorage(';', '-encoding Shift_JIS')", "a, b"): ["表;1".encode("sjis")],
        dump("TextLoader()"): plain,
        dump("Csv()"): quoted,
        dump("Csv()", "id:int, name:chararray"): [b"Name;x;ID\na;;1\n", *quoted],
        dump("CSVExcelStorage(',', 'YES_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')", MIXED): quoted,
        dump("CSVExcelStorage(',', 'NO_MULTILINE')"): quoted,
        dump("CSVLoader()"): quoted,
        dump(f"JsonLoader('{JSON}')"): objects,
        dump("JsonLoader('a:int, b:boolean, c:bigdecimal, d:datetime')", None, "b, d"): objects,
        dump(f"{bird}('-nestedLoad')"): objects,
        dump(f"{bird}()", "j:map[]", "j#'id'"): objects,
        dump("XMLLoader('item')"): files_for("XMLLoader"),
        dump("FixedWidthLoader('-3, 5-10, 11, 12-', 'SKIP_HEADER')"): files_for("FixedWidth"),
        dump("CombinedLogLoader()"): files_for("LogLoader"),
        dump("CommonLogLoader()"): files_for("LogLoader"),
    }


def stored_files(storer, ending):
    with tempfile.TemporaryDirectory() as folder:
        trotter = Trotter(Path(folder))
        load = f"LOAD '{CONFORMANCE}/data/nested.tsv' AS (k, t:(n:int, s), b:{{(n, s)}}, m:map[])"
        trotter.lines(f"STORE ({load}) INTO 'out{ending}' USING {storer};")
        return [path.read_bytes() for path in trotter.folder.glob("*/part-*")]


def binary():
    rows = list(test_avro.random_rows(4))
    avro = [test_avro.avro(test_avro.SCHEMA, rows, codec=codec) for codec in test_avro.CODECS]
    for field in test_avro.SCHEMA["fields"][:13]:
        small = {**test_avro.SCHEMA, "fields": [field]}
        avro += [test_avro.avro(small, rows)] if field["name"] != "point" else []
    wanted = test_avro.record("Row", n=["null", "double"], text="bytes")
    wanted["fields"].append({"name": "more", "type": "long", "default": 1})
    pig = [test_bin_storage.FROM_PIG, *stored_files("BinStorage()", "")]
    sequences = [test_sequence_file.numbered(9, layout) for layout in test_sequence_file.LAYOUTS]
    table = test_parquet.TABLE.slice(0, 12)
    columns = [
        test_parquet.parquet(table.select(["id", name]), store_schema=False, **writing)
        for name in table.column_names[1:]
        for writing in test_parquet.WRITINGS.values()
    ]
    made = {"gz": gzip.compress, "bz2": bz2.compress, "deflate": zlib.compress}
    return {
        dump("AvroStorage()"): avro,
        dump("AvroStorage()", None, "$1"): avro,
        dump(f"AvroStorage('{json.dumps(wanted)}')"): avro,
        dump("ParquetLoader()"): columns,
        "DUMP (FILTER (LOAD 'input' USING ParquetLoader()) BY $0 % 3 == 1 AND $0 > 2);": columns,
        dump("BinStorage()"): pig,
        dump("BinStorage()", "a:long, b:chararray, c:double"): pig,
        dump("SequenceFileLoader()"): sequences,
        **{
            dump("PigStorage()", name=f"input.{ending}"): stored_files("PigStorage()", f".{ending}")
            + ([made[ending](TABLES[0]) * 2] if ending in made else [])
            for ending in ENDINGS
        },
    }


def values():
    files = TABLES + [f for c in CASES if c.path.parent.name == "casts" for f in c.files.values()]
    fields = [file.replace(b"\t", b"\n") for file in files + files_for("datetime")]
    numbers = [b"1.50\n-7E+3", b"123456789012345678901234567890\n-0"]
    piggybank = "org.apache.pig.piggybank.evaluation"
    return {
        **{dump("PigStorage()", f"x:{kind}"): fields + numbers for kind in SIMPLE + NESTED},
        on_lines("(int)s, (long)s, (float)s, (double)s, (boolean)s"): fields,
        dump("PigStorage()", "m:map[]", "m#'a', (int)m#'k', SIZE(m)"): fields,
        dump(
            "PigStorage()", "x:bigdecimal", "(int)x, (double)x, x * x + 1, (biginteger)x"
        ): numbers,
        dump(
            "PigStorage()", "x:datetime", "GetWeek(x), AddDuration(x, 'P1M'), ToString(x)"
        ): fields,
        on_lines("ToDate(s)"): fields,
        on_lines(f"{piggybank}.datetime.truncate.ISOToWeek(s)"): fields,
        on_lines("AddDuration(ToDate(0L), s)"): [b"P1Y2M3W4DT5H6M7.008S", b"PT-1H"],
        on_lines("UPPER(s), LOWER(s), TOKENIZE(s), SUBSTRING(s, 1, 3), INDEXOF(s, 'a', 2)"): fields,
        on_lines(
            f"{piggybank}.util.apachelogparser.HostExtractor(s), {piggybank}.util.SearchQuery(s)"
        ): list(strings_for("SearchQuery")) + files_for("HostExtractor"),
    }


def patterns():
    lines = (ROOT / "tests/java_regex.jsonl").read_text().splitlines()
    regexes = ["\n".join(json.loads(line)[:2]).encode(errors="replace") for line in lines]
    regexes += strings_for("REGEX_EXTRACT")
    dates = [*strings_for("ToDate"), *strings_for("ToString")]
    dates += [b"EEE, d MMM yyyy HH:mm:ss.SSS Z\nTue, 5 Mar 2024 01:02:03.004 +0530"]
    dates += [b"xxxx-ww-e hh a ZZZ\n2024-09-4 11 PM Asia/Tehran", b"yyDDD G z\n24060 AD UTC"]
    moment = "ToDate(1709251199123L)"
    return {
        on_lines("(s MATCHES '$first' ? 1 : 0)"): regexes,
        on_lines("REGEX_EXTRACT(s, '$first', 1)"): regexes,
        on_lines("REGEX_EXTRACT_ALL(s, '$first'), STRSPLIT(s, '$first')"): regexes,
        on_lines("REPLACE(s, '$first', '<$0>')"): regexes,
        on_lines("REPLACE('a1 b2', '(?<n>[a-z])(\\\\d)', s)"): list(strings_for("REPLACE")),
        on_lines("(s == '$first' ? null : ToDate(s, '$first'))"): dates,
        on_lines(f"ToDate(ToString({moment}, '$first'), '$first', 'Asia/Tehran')"): dates,
        on_lines(f"ToString({moment}, s)"): [date.split(b"\n")[0] for date in dates],
        on_lines(f"SPRINTF('$first', s, -12, 1.5, {moment}, 10L, 1.50BD)"): list(
            strings_for("SPRINTF")
        ),
    }


def script():
    return {"": [case.script.encode() for case in CASES]}


TARGETS = {target.__name__: target for target in [script, text, binary, values, patterns]}


def lay_out(name, folder):
    """Makes the folder in which the target runs, and returns its seeds."""
    target = TARGETS[name]()
    shutil.copytree(CONFORMANCE / "data", folder / "data")
    if name == "script":
        for path, content in {k: v for case in CASES for k, v in case.files.items()}.items():
            if "/" not in path and path != "data":
                (folder / path).write_bytes(content)
    (folder / "scripts").write_text("".join(line + "\n" for line in target if line))
    for ending in ENDINGS:
        (folder / f"input.{ending}").symlink_to("input")
    return [
        bytes([choice | ALSO_CUT_UP * (i % 2)]) + sample[:MOST_BYTES]
        for choice, samples in enumerate(target.values())
        for i, sample in enumerate(dict.fromkeys(samples))
    ]


def fuzz(program, name, seconds):
    """Starts again after each fault, until the processor time is spent. Returns the faults."""
    kept = program.parent / name
    (kept / "corpus").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, open(kept / "log", "w") as log:
        for i, seed in enumerate(lay_out(name, Path(scratch))):
            (kept / f"corpus/seed-{i}").write_bytes(seed)
        Path(scratch, "_kept").symlink_to(kept)  # It can see nothing outside its folder.
        flags = ["-close_fd_mask=2", "-print_funcs=0", "-reduce_inputs=0", "-report_slow_units=999"]
        flags += [f"-max_len={MOST_BYTES}", "-artifact_prefix=_kept/"]
        while seconds >= 1:
            process = subprocess.Popen(
                [program, *flags, "_kept/corpus"],
                cwd=scratch,
                env={"TZ": "UTC"},
                stdin=subprocess.DEVNULL,
                stderr=log,
            )
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (int(seconds), int(seconds)))
            _, status, used = os.wait4(process.pid, 0)
            ran_out = os.waitstatus_to_exitcode(status) == -signal.SIGKILL
            assert ran_out or any(kept.glob("*-*")), f"the fuzzer failed: see {log.name}"
            seconds -= seconds if ran_out else max(used.ru_utime + used.ru_stime, 10)
    return sorted(kept.glob("*-*"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="tests/fuzz, built with libFuzzer")
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--minutes", type=float, default=10, help="of processor time for each")
    options = parser.parse_args()
    faults = []
    for name in options.targets:
        found = fuzz(options.program.resolve(), name, options.minutes * 60)
        print(f"{name}: {len(found)} faults", *found, sep="\n", flush=True)
        faults += found
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
