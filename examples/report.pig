-- For each country, browser and page: the mean length of a visit, and the clicks.
-- The three STOREs share one scan of the visits.
%default out report
visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
                               page:chararray, seconds:int, clicks:int);
FOR key IN (country, browser, page) {
    by_$key = FOREACH (GROUP visits BY $key)
              GENERATE group AS $key, AVG(visits.seconds) AS mean_seconds,
                       SUM(visits.clicks) AS clicks;
    STORE by_$key INTO '$out/$key';
}
