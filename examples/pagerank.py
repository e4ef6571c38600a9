"""PageRank over links.tsv, a round for each run, until no rank moves by more than 0.001."""

import tempfile

from org.apache.pig.scripting import Pig

LINKS = "links = LOAD 'links.tsv' AS (source:chararray, target:chararray);"

START = """
targets = FOREACH links GENERATE target;
ranks = FOREACH (COGROUP links BY source, targets BY target) GENERATE group AS page, 1.0 AS rank;
STORE ranks INTO '$after';
"""

ROUND = """
ranks = LOAD '$before' AS (page:chararray, rank:double);
shares = FOREACH (COGROUP links BY source, ranks BY page)
         GENERATE FLATTEN(links.target) AS page, SUM(ranks.rank) / COUNT(links) AS share;
moved = FOREACH (COGROUP shares BY page, ranks BY page)
        GENERATE group AS page, 0.15 + 0.85 * (IsEmpty(shares) ? 0.0 : SUM(shares.share)) AS rank,
                 SUM(ranks.rank) AS old;
steps = FOREACH moved GENERATE ABS(rank - old) AS step;
change = FOREACH (GROUP steps ALL) GENERATE MAX(steps.step);
STORE (FOREACH moved GENERATE page, rank) INTO '$after';
STORE change INTO '$after-change';
"""

SHOW = """
ranks = LOAD '$after' AS (page:chararray, rank:double);
best = ORDER ranks BY rank DESC, page;
DUMP best;
"""

with tempfile.TemporaryDirectory() as folder:
    after = f"{folder}/0"
    Pig.compile(LINKS + START).bind().runSingle()
    step = Pig.compile(LINKS + ROUND)
    for number in range(1, 101):
        before, after = after, f"{folder}/{number}"
        change = step.bind().runSingle().result("change")
        if not change:
            raise SystemExit(f"round {number} failed")
        if float(change.iterator().next().get(0)) <= 0.001:
            break
    Pig.compile(SHOW).bind().runSingle()
