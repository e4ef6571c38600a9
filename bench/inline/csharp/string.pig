-- A C# function from text to text, on every row.
searches = LOAD '$data/searches.tsv' AS (searcher:chararray, moment:chararray, terms:chararray,
    position:int, clicked:chararray);
result = FOREACH searches GENERATE FirstWord(terms);
STORE result INTO '$out/result';

#CS
using System.Globalization;

public static string FirstWord(string terms) {
    int space = terms.IndexOf(' ');
    string word = space < 0 ? terms : terms.Substring(0, space);
    return CultureInfo.InvariantCulture.TextInfo.ToTitleCase(word);
}
#ENDCS
