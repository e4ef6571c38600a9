-- A generator and an aggregate in Python: the median length of a visit, for each part of a path.
visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
                               page:chararray, seconds:int, clicks:int);
named = FOREACH visits GENERATE FLATTEN(parts(page)) AS part, seconds;
report = FOREACH (GROUP named BY part) GENERATE group, Median(named.seconds);
DUMP report;

from collections import Counter
from collections.abc import Iterator

def parts(path: str) -> Iterator[str]:
    yield from filter(None, path.split('/'))

class Median:
    def __init__(self):
        self.counts = Counter()

    def add(self, seconds: int):
        self.counts[seconds] += 1

    def merge(self, other):
        self.counts += other.counts

    def result(self) -> float:
        ordered = sorted(self.counts.elements())
        middle = len(ordered) // 2
        return (ordered[middle] + ordered[~middle]) / 2
