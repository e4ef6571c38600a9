-- For each country: visitors, the mean length of a visit, and the two longest visits.
visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
                               page:chararray, seconds:int, clicks:int);
real = FILTER visits BY seconds >= 5;
report = FOREACH (GROUP real BY country) {
    people = DISTINCT real.visitor;
    by_length = ORDER real BY seconds DESC;
    longest = LIMIT by_length 2;
    GENERATE group AS country, COUNT(people) AS visitors,
             ROUND(AVG(real.seconds)) AS mean_seconds, longest.(page, seconds) AS longest;
};
DESCRIBE report;
DUMP report;
