-- Keep the rows whose key is in another table, by COGROUP.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
users = LOAD '$data/users.tsv' AS (name:chararray, id:int, phone:chararray, city:chararray,
    region:chararray, segment:chararray, age:int, balance:double);
retail = FILTER users BY segment == 'retail';
both = COGROUP searches BY searcher, retail BY name;
known = FILTER both BY NOT IsEmpty(retail);
result = FOREACH known GENERATE FLATTEN(searches.(searcher, terms));
STORE result INTO '$out/result';
