-- Regular expressions: testing, extracting, replacing and splitting.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    (terms MATCHES '[a-m]\\w* .*[aeiou]' ? 1 : 0) AS fits,
    REGEX_EXTRACT(clicked, 'www\\.([a-z]+)\\.', 1) AS site,
    REPLACE(terms, '[aeiou]+', '_') AS masked,
    SIZE(STRSPLIT(moment, '[-: ]')) AS parts;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    SUM(worked.fits),
    MAX(worked.site),
    MAX(worked.masked),
    SUM(worked.parts);
STORE result INTO '$out/result';
