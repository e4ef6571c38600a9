-- A C# function that loops over the letters of a text, on every row.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH searches GENERATE Doubled(terms);
STORE result INTO '$out/result';

#CS
public static long Doubled(string terms) {
    long count = 0;
    for (int i = 1; i < terms.Length; i++)
        if (terms[i] == terms[i - 1])
            count++;
    return count;
}
#ENDCS
