COPY (
    SELECT
        sum(year(moment)),
        sum(month(moment)),
        sum(day(moment)),
        sum(hour(moment)),
        sum(minute(moment)),
        sum(second(moment)),
        sum(week(moment)),
        sum(isoyear(moment))
    FROM (SELECT moment::TIMESTAMP AS moment FROM searches())
) TO '$out/result' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');
