-- Take datetimes apart.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:datetime, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    GetYear(moment) AS year,
    GetMonth(moment) AS month,
    GetDay(moment) AS day,
    GetHour(moment) AS hour,
    GetMinute(moment) AS minute,
    GetSecond(moment) AS second,
    GetWeek(moment) AS week,
    GetWeekYear(moment) AS week_year;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    SUM(worked.year), SUM(worked.month), SUM(worked.day), SUM(worked.hour), SUM(worked.minute),
    SUM(worked.second), SUM(worked.week), SUM(worked.week_year);
STORE result INTO '$out/result';
