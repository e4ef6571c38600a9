"""`make install` and `make package`, from what is in build/."""

import os
import re
import subprocess

import pytest
from conftest import ROOT, Trotter

VISITS = [line.split("\t") for line in (ROOT / "examples/visits.tsv").read_text().splitlines()]


def output(*command, cwd=ROOT, **variables):
    done = subprocess.run(
        command, cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Not where it was installed for."""
    stage = tmp_path_factory.mktemp("stage")
    output(
        "make", "-o", "all", "install", "PREFIX=/opt/trotter", f"DESTDIR={stage}", "PIG_LINK=yes"
    )
    return (stage / "opt/trotter").rename(stage / "moved")


def test_inline_code_runs_through_the_link(prefix, tmp_path):
    script = """
        a = LOAD 'in' AS (n:int);
        DUMP (FOREACH a GENERATE twice(n), square(n));
#C
int square(int n) { return n * n; }
#ENDC
def twice(n: int) -> int:
    return 2 * n
"""
    pig = Trotter(tmp_path, prefix / "bin/pig")
    pig.write("in", "7\n")
    assert pig.lines(script, env={"XDG_CACHE_HOME": str(tmp_path / "cache")}) == ["(14,49)"]


def test_the_man_page_and_completion_have_every_flag(prefix):
    table = (ROOT / "src/cli/flags.c").read_text()
    flags = set(re.findall(r'^    \{"(\w+)", (?:NULL|"\w"), (?!.*ignore\})', table, re.M))
    assert {"file", "D", "help"} <= flags
    page = (prefix / "share/man/man1/trotter.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"^\.TP\n\.B (?:-., )?-(\w+).*\n[^.]", page, re.M)) == flags
    complete = 'source "$1"; _trotter "$2" "$3"; echo "${COMPREPLY[@]}"'
    start = ["bash", "-c", complete, "-", prefix / "share/bash-completion/completions/trotter"]
    assert set(output(*start, prefix / "bin/trotter", "-").split()) == {f"-{f}" for f in flags}
    assert output(*start, prefix / "bin/trotter", "-thr") == "-threads\n"


def test_the_library_exports_only_its_header(prefix):
    declared = re.findall(r"^\w.*\b(trotter_\w+)\(", (ROOT / "include/trotter.h").read_text(), re.M)
    exported = output("nm", "-D", "--defined-only", "-j", prefix / "lib/libtrotter.so").split()
    assert sorted(exported) == sorted(declared)


@pytest.mark.parametrize(
    "build",
    [
        "cc -std=c99 -pedantic -Werror -fsanitize=address $1/sum.c -o sum"
        " $(PKG_CONFIG_PATH=$2/lib/pkgconfig pkg-config --cflags --libs trotter)",
        "cmake -G Ninja -S $1 -B . -DCMAKE_PREFIX_PATH=$2 && ninja",
    ],
    ids=["pkg-config", "cmake"],
)
def test_a_program_is_built_on_the_library(prefix, tmp_path, build):
    output("sh", "-c", build, "-", ROOT / "examples/embed", prefix, cwd=tmp_path)
    total = output(tmp_path / "sum", cwd=ROOT / "examples", LD_LIBRARY_PATH=str(prefix / "lib"))
    assert int(total) == sum(int(visit[4]) for visit in VISITS if visit[1] == "NO")


def test_the_package():
    output("make", "-o", "all", "package")
    package = max(ROOT.glob("build/trotter_*.deb"), key=os.path.getmtime)
    files = set(re.findall(r" root/root .* \./usr/(\S+)", output("dpkg-deb", "-c", package)))
    assert {"bin/trotter", "include/trotter.h", "share/man/man1/trotter.1.gz"} <= files
    assert "bin/pig" not in files
    depends = output("dpkg-deb", "-f", package, "Depends")
    linked = ["libglib2", "libgmp", "libisal", "libpcre2", "libzstd"]
    opened = ["libbrotli", "libcurl", "libedit", "libicu", "libnettle", "libxml2", "libzip"]
    assert all(name in depends for name in linked + opened), depends
    assert not re.search("python|jdk|ruby|node|mono|-dev", depends)


def test_missing_libraries_are_named_with_the_remedy(tmp_path):
    done = subprocess.run(
        ["cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path, "-DCMAKE_IGNORE_PATH=/usr/include"],
        env={**os.environ, "PKG_CONFIG_LIBDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode != 0
    for part in ["xxhash.h", "libisal", "icu-uc", "apt-get install", "libisal-dev"]:
        assert part in done.stderr
