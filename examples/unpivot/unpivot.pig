-- Streams rows through a C# console program. In this folder:
--     mcs Unpivot.cs && trotter unpivot.pig
%default quarters 'Q1,Q2,Q3,Q4'

DEFINE unpivot `Unpivot.exe $quarters` SHIP('Unpivot.exe');

wide = LOAD 'sales.tsv' AS (shop:chararray, q1:int, q2:int, q3:int, q4:int);
tall = STREAM wide THROUGH unpivot AS (shop:chararray, quarter:chararray, sold:int);
DUMP tall;
