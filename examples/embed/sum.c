/* Adds up the seconds of one country's visits, from the Arrow arrays that libtrotter gives. */
#include <inttypes.h>
#include <stdio.h>
#include <trotter.h>

int main(void)
{
    TrotterJob *job = trotter_start(&(TrotterScript){
        .text = "visits = LOAD 'visits.tsv' AS (visitor, country, browser, page, seconds:long);"
                "some = FILTER visits BY country == '$country' AND seconds IS NOT NULL;"
                "times = FOREACH some GENERATE seconds;",
        .relation = "times",
        .parameters = (const char *const[]){"country=NO", NULL}});

    struct ArrowArrayStream rows;
    trotter_rows(job, &rows);
    int64_t sum = 0;
    for (struct ArrowArray batch; rows.get_next(&rows, &batch) == 0 && batch.release;) {
        const int64_t *seconds = batch.children[0]->buffers[1];
        for (int64_t i = 0; i < batch.length; i++)
            sum += seconds[i];
        batch.release(&batch);
    }
    rows.release(&rows);

    int code = trotter_wait(job);
    if (code == 0)
        printf("%" PRId64 "\n", sum);
    fputs(trotter_error(job), stderr);
    trotter_free(job);
    return code;
}
