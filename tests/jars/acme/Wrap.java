package acme;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.PigWarning;
import org.apache.pig.data.Tuple;
import org.apache.pig.tools.pigstats.PigStatusReporter;

/** Puts text between the two strings of its DEFINE. It warns of empty text, and fails on some words. */
public class Wrap extends EvalFunc<String> {
    private final String before, after;

    public Wrap() {
        this("<", ">");
    }

    public Wrap(String before, String after) {
        this.before = before;
        this.after = after;
    }

    @Override
    public String exec(Tuple input) throws IOException {
        String text = (String) input.get(0);
        PigStatusReporter.getInstance().getCounter("acme", "calls").increment(1);
        if (text == null) {
            warn("there is no text", PigWarning.UDF_WARNING_1);
            return null;
        } else if (text.equals("exit")) {
            System.exit(3);
        } else if (text.equals("hang")) {
            System.out.println("hanging");
            while (true) {
                progress();
            }
        }
        try {
            return text.equals("throw") ? "" + Integer.parseInt(text)
                    : text.equals("lack") ? Lacking.name() : before + text + after;
        } catch (NumberFormatException error) {
            throw new IOException("cannot wrap", error);
        }
    }
}
