-- A C# function from text to text, on every row.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH searches GENERATE FirstWord(terms);
STORE result INTO '$out/result';

#CS
public static string FirstWord(string terms) {
    int space = terms.IndexOf(' ');
    char[] word = terms.ToCharArray(0, space < 0 ? terms.Length : space);
    bool afterLetter = false;
    for (int i = 0; i < word.Length; i++) {
        bool isLower = char.IsLower(word[i]);
        if (isLower != afterLetter)
            word[i] = isLower ? char.ToUpperInvariant(word[i]) : char.ToLowerInvariant(word[i]);
        afterLetter = isLower || char.IsLetter(word[i]);
    }
    return new string(word);
}
#ENDCS
