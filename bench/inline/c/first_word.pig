-- Text to text: the first word of each search.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray);
result = FOREACH searches GENERATE first_word(terms);
STORE result INTO '$out/result';

#C
#include <string.h>
const char *first_word(char *text)
{
    char *space = strchr(text, ' ');
    if (space)
        *space = 0;
    return text;
}
#ENDC
