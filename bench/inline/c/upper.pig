-- Text to text, against a builtin that works on many bytes at a time.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray);
result = FOREACH searches GENERATE upper(terms);
STORE result INTO '$out/result';

#C
#include <ctype.h>
const char *upper(char *text)
{
    for (char *c = text; *c; c++)
        *c = toupper((unsigned char)*c);
    return text;
}
#ENDC
