"""Datetimes and rounding on many generated values, against Python's own."""

import random
from datetime import UTC, datetime, timedelta
from decimal import (
    ROUND_CEILING,
    ROUND_DOWN,
    ROUND_FLOOR,
    ROUND_HALF_DOWN,
    ROUND_HALF_EVEN,
    ROUND_HALF_UP,
    ROUND_UP,
    Decimal,
)
from zoneinfo import ZoneInfo

import pytest

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


def generate(trotter, schema, rows, expressions, *flags, **options):
    trotter.write("in.tsv", "".join("\t".join(map(str, row)) + "\n" for row in rows))
    script = f"a = LOAD 'in.tsv' AS ({schema}); r = FOREACH a GENERATE {expressions}; DUMP r;"
    return [line[1:-1] for line in trotter.lines(script, *flags, **options)]


def test_parts_follow_the_calendar(trotter):
    rng = random.Random(1)
    ends = [datetime(rng.randint(2, 9998), rng.choice([1, 3]), 1, tzinfo=UTC) for _ in range(5000)]
    moments = [end + rng.randint(-(10**9), 10**9) * MILLISECOND for end in ends]
    parts = "Year Month Day Hour Minute Second WeekYear Week".split()
    assert generate(
        trotter,
        "d:datetime",
        [[moment.isoformat()] for moment in moments],
        ", ".join(["ToMilliSeconds(d)"] + [f"Get{part}(d)" for part in parts]),
    ) == [
        ",".join(map(str, [(m - EPOCH) // MILLISECOND, *m.timetuple()[:6], *m.isocalendar()[:2]]))
        for m in moments
    ]


@pytest.mark.parametrize(
    "zone", ["America/New_York", "Australia/Lord_Howe", "Africa/Casablanca", "Pacific/Apia"]
)
def test_named_zones_follow_the_database(trotter, zone):
    rng = random.Random(2)
    quarters = [rng.randint(0, 60 * 365 * 96) for _ in range(30000)]
    quarters += [rng.randint(200 * 365 * 96, 7000 * 365 * 96) for _ in range(500)]
    millis = [quarter * 900000 - rng.randint(0, 1) for quarter in quarters]
    assert generate(trotter, "t:long", [[t] for t in millis], "ToDate(t)", env={"TZ": zone}) == [
        (EPOCH + t * MILLISECOND)
        .astimezone(ZoneInfo(zone))
        .isoformat(timespec="milliseconds")
        .replace("+00:00", "Z")
        for t in millis
    ]


@pytest.mark.parametrize(
    ("pattern", "python_pattern"),
    [
        ("yyyy-MM-dd HH:mm:ss", "%Y-%m-%d %H:%M:%S"),
        ("dd/MMM/yyyy:HH:mm:ss Z", "%d/%b/%Y:%H:%M:%S %z"),
        ("ssmmHHddMMyyyy", "%S%M%H%d%m%Y"),
        ("EEEE MMMM dd yyyy hh:mm:ss a", "%A %B %d %Y %I:%M:%S %p"),
        ("xxxx-ww-e HHmmss", "%G-%V-%u %H%M%S"),
        ("yyyy.DDD HHmmss", "%Y.%j %H%M%S"),
    ],
)
def test_patterns_print_and_read_back(trotter, pattern, python_pattern):
    rng = random.Random(3)
    seconds = [rng.randint(-(10**10), 10**11) for _ in range(3000)]
    rows = [(t, (EPOCH + timedelta(seconds=t)).strftime(python_pattern)) for t in seconds]
    assert generate(
        trotter,
        "t:long, s:chararray",
        rows,
        f"ToUnixTime(ToDate(s, '{pattern}')), ToString(ToDate(t * 1000), '{pattern}')",
    ) == [f"{t},{text}" for t, text in rows]


def test_more_patterns_than_a_thread_remembers(trotter):
    rows = [[f"y-{i % 1500}"] for i in range(4000)]
    assert generate(trotter, "p:chararray", rows, "ToString(ToDate(0), p)") == [
        f"1970-{i % 1500}" for i in range(4000)
    ]


def test_round_to_rounds_the_printed_number(trotter):
    modes = [ROUND_UP, ROUND_DOWN, ROUND_CEILING, ROUND_FLOOR]
    modes += [ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN]
    rng = random.Random(4)
    values = [round(rng.uniform(-1e4, 1e4), rng.choice([0, 1, 2, 3, 20])) for _ in range(20000)]
    rows = [(x, rng.choice([-2, 0, 1, 2, 2, 12]), rng.randrange(len(modes))) for x in values]
    results = generate(trotter, "x:double, n:int, mode:int", rows, "ROUND_TO(x, n, mode)")
    assert [float(result) for result in results] == [
        float(Decimal(repr(x)).quantize(Decimal(f"1e{-n}"), modes[mode])) for x, n, mode in rows
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("ToDate(s, 'yyyy-MM-ddTHH')", "the letter T has no meaning"),
        ("ToDate(s, 'yyyy', 'Mars/Olympus')", "no time zone named 'Mars/Olympus'"),
        ("ToDate(s, 'yyyy', 'GMT+5')", "no time zone named"),
        ("ToDate(s, 'yyyy', 'Europe')", "no time zone named"),
        ("ToDate(s, 'yyyy', '../../../etc/localtime')", "no time zone named"),
        ("AddDuration(ToDate(s), '3 days')", "'3 days' is not a period"),
    ],
)
def test_a_bad_constant_is_refused_without_any_rows(trotter, call, message):
    trotter.write("in.tsv", "")
    script = f"a = LOAD 'in.tsv' AS (s:chararray); r = FOREACH a GENERATE {call}; DUMP r;"
    assert message in trotter.error(script)


def test_bad_text_is_reported_with_its_line_and_pattern(trotter):
    trotter.write("in.tsv", "2024-01-01\n01/02/2024\n")
    message = trotter.error(
        "a = LOAD 'in.tsv' AS (s:chararray);r = FOREACH a GENERATE ToDate(s, 'yyyy-MM-dd'); DUMP r;"
    )
    assert "'01/02/2024' at in.tsv:2" in message
    assert '"yyyy-MM-dd"' in message
