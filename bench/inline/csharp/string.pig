-- A C# function from text to text, on every row.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH searches GENERATE FirstWord(terms);
STORE result INTO '$out/result';

#CS
public static string FirstWord(string terms) {
    int space = terms.IndexOf(' ');
    char[] word = terms.ToCharArray(0, space < 0 ? terms.Length : space);
    for (int i = 0; i < word.Length; i++)
        word[i] = i > 0 && char.IsLetter(word[i - 1]) ? char.ToLowerInvariant(word[i])
                                                      : char.ToUpperInvariant(word[i]);
    return new string(word);
}
#ENDCS
