"""The page of -report, as headless Chromium shows it."""

import itertools
import random
import re
import shutil

import pytest
from conftest import COMMAND, SANITIZED, Trotter
from playwright.sync_api import sync_playwright

READ_RUNS = """() => [...document.querySelectorAll('section:has(table)')].map(run => ({
    heading: run.querySelector('h2').textContent,
    steps: [...run.querySelectorAll('g.step')].map(step => {
        const texts = name => [...step.querySelectorAll(name)].map(text => text.textContent);
        const [rows, time, memory, spill] = texts('.value');
        return {statement: texts('title')[0], comments: texts('.comment'), job: texts('.job')[0],
                place: texts('.place')[0], state: step.classList[1], rows, time, memory, spill};
    })}))"""

# As the browser has laid them out: each card, with the texts on it, and points along each link.
READ_SHAPES = """() => {
    const edges = shape => {
        const box = shape.getBoundingClientRect();
        return [box.left, box.top, box.right, box.bottom];
    };
    return {
        whole: edges(document.querySelector('svg')),
        cards: [...document.querySelectorAll('g.step')].map(step =>
            [...step.querySelectorAll('.card, text')].map(edges)),
        links: [...document.querySelectorAll('.link')].map(link => [...Array(41).keys()].map(i => {
            const point = link.getPointAtLength(link.getTotalLength() * i / 40)
                .matrixTransform(link.getScreenCTM());
            return [point.x, point.y];
        }))};
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def trotter(tmp_path):
    runner = Trotter(tmp_path, SANITIZED if SANITIZED.exists() else COMMAND)
    runner.write("n", "".join(f"{n}\t{n % 10}\n" for n in range(5000)))
    return runner


@pytest.fixture
def report(browser, trotter):
    """Runs a script and opens its page, which must ask for nothing else and cause no complaint."""
    page = browser.new_page()
    events = []
    page.on("request", lambda request: request.url.endswith("/r.html") or events.append(request))
    page.on("console", lambda message: events.append(message.text))

    def run(script, *flags, status=0):
        done = trotter.run(script, "-report", "r.html", *flags)
        assert done.returncode == status, done.stderr
        page.goto((trotter.folder / "r.html").as_uri())
        return page

    yield run
    page.close()
    assert not events


LOAD = "a = LOAD 'n' AS (n:int, digit:int);\n"


def steps_of(page):
    """Those of the only run, by the start of their statements."""
    (run,) = page.evaluate(READ_RUNS)
    return {" ".join(step["statement"].split()[:3]): step for step in run["steps"]}


def test_each_step_has_its_rows_job_and_place(report):
    page = report(
        LOAD
        + """even = FILTER a BY n % 2 == 0;
        g = GROUP even BY digit;
        c = FOREACH g GENERATE group, COUNT(even), 1 / group;
        STORE c INTO 'out';"""
    )
    assert [(s["rows"], s["job"], s["place"]) for s in steps_of(page).values()] == [
        ("2,500", "job 1 · map", "line 1"),
        ("5", "job 1 · reduce", "line 3"),
        ("5", "job 1 · reduce", "line 4"),
        ("5", "job 1 · reduce", "line 5"),
    ]
    assert "read 5,000 rows" in steps_of(page)["a = LOAD"]["comments"]
    assert page.inner_text("h1") == "script.pig done"
    assert "script.pig:4:" in page.inner_text("pre.note")
    assert "division by zero" in page.inner_text("pre.note")
    page.click("summary")
    assert "FILTER BY n % 2 == 0, while reading" in page.inner_text("table")


def test_memory_and_spill_go_to_the_step_that_holds_the_rows(report):
    script = LOAD + "s = ORDER a BY n DESC; f = FOREACH s GENERATE n + 1; STORE f INTO '$out';"
    for flags, spills in [(["-p", "out=roomy"], False), (["-p", "out=tight", "-memory=1k"], True)]:
        steps = steps_of(report(script, *flags))
        assert [name for name, step in steps.items() if step["memory"] != "–"] == ["s = ORDER"]
        assert [name for name, step in steps.items() if step["spill"] != "–"] == spills * [
            "s = ORDER"
        ]


def test_time_goes_to_the_step_that_waits_and_uncut_lines_are_counted(report):
    steps = steps_of(
        report("a = LOAD 'n'; s = STREAM a THROUGH `sh -c 'sleep 1; head -7'`; STORE s INTO 'o';")
    )
    assert [step["rows"] for step in steps.values()] == ["5,000", "7", "7"]
    assert steps["s = STREAM"]["time"].endswith(" s")


def test_a_failed_run_shows_where(report):
    page = report(
        LOAD + "STORE a INTO 'good'; b = FOREACH a GENERATE n * 2000000000; STORE b INTO 'bad';",
        status=3,
    )
    assert {name: step["state"] for name, step in steps_of(page).items()} == {
        "a = LOAD": "input",
        "STORE a INTO": "output",
        "b = FOREACH": "failed",
        "STORE b INTO": "stopped",
    }
    assert page.inner_text("h1") == "script.pig failed"
    assert "overflow" in page.inner_text("pre.error")


def test_a_script_that_never_ran_replaces_the_page_of_one_that_did(report):
    report(LOAD + "DUMP a;")
    page = report(LOAD + "DUMP b;", status=6)
    assert "no relation named b" in page.inner_text("pre.error")
    assert "Nothing was run" in page.inner_text("body")


def test_a_killed_script_leaves_a_page_that_says_so(report):
    report(LOAD + "DUMP a;")
    assert report("sh kill -9 \\$PPID", status=-9).inner_text("h1") == "script.pig unfinished"


def test_batches_are_apart_and_the_rounds_of_a_loop_are_added_up(report):
    runs = report(
        LOAD
        + """STORE a INTO 'first';
        c = FOREACH (LIMIT a 1) GENERATE 0 AS i;
        DUMP c;
        WHILE (c.i < 300) { c = FOREACH c GENERATE i + 1 AS i; }
        FOR k IN 1..8 { DUMP (LIMIT a $k); }"""
    ).evaluate(READ_RUNS)
    assert [run["steps"][-1]["statement"].split()[0] for run in runs[:2]] == ["STORE", "DUMP"]
    counts = [1 + int(re.search(r"and (\d+) more|$", run["heading"])[1] or 0) for run in runs]
    assert sum(counts) == 2 + 301 + 8 and len(runs) < 15
    assert [run["steps"][-1]["rows"] for run in runs[-5:]] == ["1", "2", "3", "4", "26"]


def test_only_so_many_runs_are_shown_but_a_failed_one_is(report):
    page = report(LOAD + "DUMP (LIMIT a 1);" * 70 + "DUMP (LIMIT a -1 + 0);", status=6)
    runs = page.evaluate(READ_RUNS)
    assert len(runs) == 51 and re.fullmatch("Run 71 .* failed", runs[-1]["heading"])
    assert "Not shown: 20 more runs" in page.inner_text("body")


def test_a_plan_too_large_to_draw_is_a_table(report):
    page = report(LOAD + "a = LIMIT (DISTINCT a) 2;" * 110 + "DUMP a;")
    assert page.locator("svg").count() == 0
    assert page.locator("tr:visible").count() > 220


def test_the_users_text_stays_text(report, trotter):
    text = '</title></text></svg></pre><img src=x onerror=alert(1)>&amp;"<!--'
    trotter.name = "<b>&lt;.pig"
    trotter.write("<i>", b"<u>\x1b\xff\n")
    page = report(
        f"""a = LOAD '<i>' AS (t:chararray);
        DUMP (FOREACH (FILTER a BY t != '{text}') GENERATE (int)t, '{text}');
        cat <s>""",
        status=5,
    )
    assert page.locator("img, i, u, s, script, b:not([class])").count() == 0
    assert page.title() == "<b>&lt;.pig · Trotter"
    assert any(text in step["statement"] for step in steps_of(page).values())
    assert text in page.text_content("table")
    assert "<u>\\x1b" in page.inner_text("section:has(.note)")
    assert "<s>" in page.inner_text("pre.error")


def is_within(inner, outer):
    return all(outer[i] <= inner[i] and inner[i + 2] <= outer[i + 2] for i in (0, 1))


def overlap(a, b):
    return all(a[i] < b[i + 2] and b[i] < a[i + 2] for i in (0, 1))


@pytest.mark.parametrize("seed", range(4))
def test_no_card_hides_another_or_a_link_and_text_stays_on_its_card(report, seed):
    dice = random.Random(seed)
    script = "r0 = LIMIT (LOAD 'n' AS (n:int)) 1;"
    for i in range(1, 14):
        a, b = (f"r{dice.randrange(i)}" for _ in range(2))
        relation = dice.choice(
            [
                "LIMIT (LOAD 'n' AS (n:int)) 1",
                f"UNION {a}, (LIMIT {b} 1)",
                f"FOREACH (COGROUP {a} BY n, (DISTINCT {b}) BY n) GENERATE group AS n",
                f"FILTER {a} BY (chararray)n != '{'W日' * dice.randrange(60)}'",
            ]
        )
        script += f"r{i} = {relation};" + f"STORE r{i} INTO 'o{i}';" * (i > 9)
    shapes = report(script).evaluate(READ_SHAPES)
    cards = [card for card, *_ in shapes["cards"]]
    assert len(cards) > 8 and len(shapes["links"]) > 6
    for card, *texts in shapes["cards"]:
        assert is_within(card, shapes["whole"])
        assert all(is_within(text, card) for text in texts)
    assert not any(overlap(a, b) for a, b in itertools.combinations(cards, 2))
    for x, y in itertools.chain(*shapes["links"]):
        assert not any(is_within([x - 3, y - 3, x + 3, y + 3], card) for card in cards)


def test_a_bad_name_is_refused_before_anything_runs(trotter):
    script = LOAD + "STORE a INTO 'out';"
    assert "ends in .html" in trotter.error(script, "-report")
    assert (trotter.folder / "script.pig").read_text() == script
    assert "cannot write the report" in trotter.error(script, "-report", "missing/r.html")
    assert not (trotter.folder / "out").exists()
