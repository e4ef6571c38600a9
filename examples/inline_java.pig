-- A bag and an aggregate in Java: for each part of a path, the longest visit less the shortest.
visits = LOAD 'visits.tsv' AS (visitor:chararray, country:chararray, browser:chararray,
                               page:chararray, seconds:int, clicks:int);
named = FOREACH visits GENERATE FLATTEN(parts(page)) AS part, seconds;
report = FOREACH (GROUP named BY part) GENERATE group, Spread(named.seconds);
DUMP report;

#JAVA
public static List<String> parts(String path) {
    return Arrays.stream(path.split("/")).filter(part -> !part.isEmpty()).toList();
}

public class Spread {
    int low = Integer.MAX_VALUE, high = Integer.MIN_VALUE;

    public void add(int seconds) { low = Math.min(low, seconds); high = Math.max(high, seconds); }
    public void merge(Spread other) { add(other.low); add(other.high); }
    public int result() { return high - low; }
}
#ENDJAVA
