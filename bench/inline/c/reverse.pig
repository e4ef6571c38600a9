-- Text to new text, which C returns in a static buffer.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray);
result = FOREACH searches GENERATE reverse(terms);
STORE result INTO '$out/result';

#C
#include <string.h>
const char *reverse(const char *text)
{
    static char reversed[4096];
    size_t size = strnlen(text, sizeof reversed - 1);
    for (size_t i = 0; i < size; i++)
        reversed[i] = text[size - 1 - i];
    reversed[size] = 0;
    return reversed;
}
#ENDC
