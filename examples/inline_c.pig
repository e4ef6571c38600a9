-- A function and an aggregate in C: the typical length of a visit to each section of the site.
visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
                               page:chararray, seconds:int, clicks:int);
report = FOREACH (GROUP visits BY section(page)) GENERATE group, ROUND(GeoMean(visits.seconds));
DUMP report;

#C
#include <math.h>
#include <string.h>

/* "/docs/install" gives "docs". The argument is a copy, so it may be changed. */
const char *section(char *path)
{
    const char *first = strtok(path, "/");
    return first ? first : "home";
}

struct GeoMean { double logs; long count; };
void GeoMean_add(struct GeoMean *s, double x) { s->logs += log(x); s->count++; }
void GeoMean_merge(struct GeoMean *s, const struct GeoMean *t) { s->logs += t->logs; s->count += t->count; }
double GeoMean_result(const struct GeoMean *s) { return exp(s->logs / s->count); }
#ENDC
