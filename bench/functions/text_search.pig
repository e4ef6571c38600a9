-- Finding plain text.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    INDEXOF(terms, ' ') AS space,
    INDEXOF(clicked, '.example') AS domain,
    (STARTSWITH(terms, 'a') ? 1 : 0) AS starts,
    (ENDSWITH(searcher, 'ab') ? 1 : 0) AS ends,
    (terms MATCHES '.*abc.*' ? 1 : 0) AS holds;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    SUM(worked.space),
    SUM(worked.domain),
    SUM(worked.starts),
    SUM(worked.ends),
    SUM(worked.holds);
STORE result INTO '$out/result';
