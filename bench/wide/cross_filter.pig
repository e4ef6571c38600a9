-- Pair every row with every row of a small table, and count some pairs.
users = LOAD '$data/users.tsv' AS (name:chararray, id:int, phone:chararray, city:chararray,
    region:chararray, segment:chararray, age:int, balance:double);
vips = LOAD '$data/vips.tsv' AS (name:chararray, id:int, phone:chararray, city:chararray,
    region:chararray, segment:chararray, age:int, balance:double);
young = FILTER users BY age < 28;
pairs = CROSS young, vips;
near = FILTER pairs BY ABS(young::balance - vips::balance) < 100.005;
result = FOREACH (GROUP near BY vips::id) GENERATE group, COUNT(near);
STORE result INTO '$out/result';
