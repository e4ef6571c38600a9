package acme;

/** Is left out of the jar, and put in one of its own. */
public class Lacking {
    public static String name() {
        return "found";
    }
}
