-- Add periods to datetimes, and count the units between two.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:datetime, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    ToUnixTime(AddDuration(moment, 'P1M2D')) AS later,
    ToUnixTime(SubtractDuration(moment, 'PT90M')) AS earlier,
    DaysBetween(moment, ToDate('2001-05-06T07:08:09')) AS days,
    MonthsBetween(moment, ToDate('2001-05-06T07:08:09')) AS months;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    SUM(worked.later), SUM(worked.earlier), SUM(worked.days), SUM(worked.months);
STORE result INTO '$out/result';
