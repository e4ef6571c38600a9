-- Print datetimes by patterns of fixed and of varying width.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:datetime, terms:chararray,
    position:int, clicked:chararray);
worked = FOREACH searches GENERATE
    ToString(moment, 'yyyy-MM-dd') AS day,
    ToString(moment, 'dd/MMM/yyyy:HH:mm:ss') AS stamp,
    ToString(moment, 'EEEE, MMMM d, yyyy h:mm a') AS spoken;
grouped = GROUP worked ALL;
result = FOREACH grouped GENERATE
    MAX(worked.day), MAX(worked.stamp), MAX(worked.spoken);
STORE result INTO '$out/result';
