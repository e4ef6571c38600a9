-- PageRank, repeated until no rank moves by more than the tolerance. The links are parsed once.
%default tolerance 0.001
links = LOAD 'links.tsv' AS (source:chararray, target:chararray);
pages = FOREACH (COGROUP links BY source, (FOREACH links GENERATE target) BY target)
        GENERATE group AS page, COUNT(links) AS degree, 1.0 AS rank, 1.0 AS moved;
change = FOREACH (GROUP pages ALL) GENERATE MAX(pages.moved) AS largest;
WHILE (change.largest > $tolerance) {
    shares = FOREACH (JOIN links BY source, pages BY page) GENERATE target, rank / degree AS share;
    received = FOREACH (GROUP shares BY target)
               GENERATE group AS target, SUM(shares.share) AS total;
    pages = FOREACH (JOIN pages BY page LEFT, received BY target) {
        next = 0.15 + 0.85 * (total IS NULL ? 0.0 : total);
        GENERATE page AS page, degree AS degree, next AS rank, ABS(next - rank) AS moved;
    };
    change = FOREACH (GROUP pages ALL) GENERATE MAX(pages.moved) AS largest;
}
ranks = ORDER (FOREACH pages GENERATE page, rank) BY rank DESC, page;
DUMP ranks;
