-- Streams HTML through a Perl script that is shipped in a jar with its library. In this folder:
--     zip -r counts.jar count.pl lib && trotter count.pig
DEFINE count_page `count.sh` SHIP('count.sh', 'counts.jar');

pages = LOAD 'pages.tsv' AS (address:chararray, html:chararray);
counts = STREAM pages THROUGH count_page AS (address:chararray, words:long, images:long);
DUMP counts;
