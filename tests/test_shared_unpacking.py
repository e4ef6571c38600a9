"""Compressed files that are large enough for several threads to unpack."""

import bz2
import gzip
import random
import re

import cramjam
import pytest

DICE = random.Random(1)
TEXT = "".join(f"{i}\t{DICE.randbytes(30).hex()}\n" for i in range(20_000)).encode()
PACKERS = {
    ".bz2": lambda plain: bz2.compress(plain, 1),
    ".gz": lambda plain: gzip.compress(plain, 1),
    ".zst": lambda plain: bytes(cramjam.zstd.compress(plain, 1)),
    ".lz4": lambda plain: bytes(cramjam.lz4.compress(plain, 1)),
}
COPY = "a = LOAD 'in{}'; STORE a INTO '-';"


def members(extension, size, text=TEXT):
    return [PACKERS[extension](text[at : at + size]) for at in range(0, len(text), size)]


def unpacked(trotter, extension, content):
    trotter.write(f"in{extension}", content)
    done = trotter.run(COPY.format(extension), "-threads", "3")
    assert done.returncode == 0, done.stderr
    return done.stdout.encode(errors="surrogateescape")


@pytest.mark.parametrize("extension", PACKERS)
@pytest.mark.parametrize("size", [50_001, len(TEXT)])
def test_members_and_blocks_come_in_order(trotter, extension, size):
    content = PACKERS[extension](b"").join(members(extension, size))
    assert unpacked(trotter, extension, content) == TEXT


@pytest.mark.parametrize("count", [1, 50])
def test_data_may_look_like_the_start_of_a_member(trotter, count):
    text = TEXT[:200_000] + b"\x1f\x8b\x08\0" * count + TEXT[200_000:]
    stored = gzip.compress(text, 0)
    assert unpacked(trotter, ".gz", b"".join([*members(".gz", 99_999), stored, stored])) == (
        TEXT + text + text
    )


def test_data_may_look_like_the_start_of_a_bzip2_block(trotter):
    """A block lists the bytes that it uses, sixteen to a word, and these spell the marker."""
    words = {3: 0x3141, 4: 0x5926, 5: 0x5359}
    used = bytes(16 * n + i for n, word in words.items() for i in range(16) if word << i & 0x8000)
    text = b"".join(bytes(DICE.sample(used, len(used))) + b"\n" for _ in range(20_000))
    assert unpacked(trotter, ".bz2", bz2.compress(text, 1)) == text


def test_members_may_hold_more_than_a_thread_keeps(trotter):
    lines = (b"x" * 999 + b"\n") * 1000
    many = PACKERS[".zst"](lines) * 70
    trotter.write("in.zst", b"".join([*members(".zst", 99_999), many, *members(".zst", 99_999)]))
    script = "a = LOAD 'in.zst'; DUMP (FOREACH (GROUP a ALL) GENERATE COUNT_STAR(a));"
    assert trotter.lines(script, "-threads", "3") == ["(110000)"]


@pytest.mark.parametrize("extension", [".bz2", ".gz"])
def test_damage_is_found_and_placed(trotter, extension):
    content = b"".join(members(extension, 300_000))
    middle = len(content) // 2
    for damaged, cause, place in [
        (content[:middle], "is cut short", middle),
        (content[:-3], "is cut short", len(content)),
        (content[:middle] + b"\0\0\0" + content[middle + 3 :], "is corrupt", middle),
        (content[:-2] + bytes([content[-2] ^ 1]) + content[-1:], "is corrupt", len(content)),
        (content + b"something else", "is corrupt", len(content)),
    ]:
        trotter.write(f"in{extension}", damaged)
        message = trotter.error(COPY.format(extension), "-threads", "3")
        assert f"'in{extension}' {cause}" in message
        assert abs(int(re.search(r"byte (\d+)", message)[1]) - place) < 200_000


@pytest.mark.parametrize("loader", ["PigStorage(',')", "Csv()"])
def test_many_files_are_read_at_once_and_keep_their_order(trotter, loader):
    header = "k,n\n" * (loader == "Csv()")
    for part in range(60):
        rows = "".join(f"{n % 3},{n}\n" for n in range(100 * part, 100 * part + 100))
        trotter.write(f"in/{part:02}.gz", gzip.compress((header + rows).encode()))
    script = (
        f"a = LOAD 'in' USING {loader} AS (k, n:int); DUMP (FOREACH (GROUP a BY k) GENERATE a.n);"
    )
    flags = "-threads", "3", "-piece_bytes", "200"
    assert trotter.lines(script, *flags) == [
        "({" + ",".join(f"({n})" for n in range(k, 6000, 3)) + "})" for k in range(3)
    ]
    trotter.write("in/31.gz", gzip.compress((header + rows).encode())[:-9])
    assert "'in/31.gz' is cut short" in trotter.error(script, *flags)
