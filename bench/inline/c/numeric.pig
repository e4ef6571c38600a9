-- Numbers to a number.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double);
worked = FOREACH sales GENERATE score(price, discount) AS score;
result = FOREACH (GROUP worked ALL) GENERATE SUM(worked.score);
STORE result INTO '$out/result';

#C
#include <math.h>
double score(double price, double discount) { return sqrt(price) * (1 - discount); }
#ENDC
