-- An aggregate over the bags of a GROUP.
sales = LOAD '$data/sales.tsv' AS (order_id:long, product:int, supplier:int, quantity:int,
    price:double, discount:double, tax:double);
result = FOREACH (GROUP sales BY supplier) GENERATE group, Mean(sales.price);
STORE result INTO '$out/result';

#C
struct Mean { double sum; long count; };
void Mean_add(struct Mean *s, double x) { s->sum += x; s->count++; }
void Mean_merge(struct Mean *s, const struct Mean *t) { s->sum += t->sum; s->count += t->count; }
double Mean_result(const struct Mean *s) { return s->sum / s->count; }
#ENDC
