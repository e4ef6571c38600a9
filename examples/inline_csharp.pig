-- A bag and an aggregate in C#: for each part of a path, the longest visit less the shortest.
visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
                               page:chararray, seconds:int, clicks:int);
named = FOREACH visits GENERATE FLATTEN(Parts(page)) AS part, seconds;
report = FOREACH (GROUP named BY part) GENERATE group, Spread(named.seconds);
DUMP report;

#CS
public static IEnumerable<string> Parts(string path) => path.Split('/').Where(part => part != "");

public class Spread {
    int low = int.MaxValue, high = int.MinValue;

    public void Add(int seconds) { low = Math.Min(low, seconds); high = Math.Max(high, seconds); }
    public void Merge(Spread other) { Add(other.low); Add(other.high); }
    public int Result() => high - low;
}
#ENDCS
