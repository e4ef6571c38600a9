package acme;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;

/** Keeps a static field that two threads cannot share, and makes a second object through Pig. */
public class Unshared extends EvalFunc<String> {
    private static final StringBuilder TEXT = new StringBuilder();
    private final Wrap wrap = (Wrap) PigContext.instantiateFuncFromSpec("acme.Wrap");

    @Override
    public String exec(Tuple input) throws IOException {
        TEXT.setLength(0);
        TEXT.append(wrap.exec(input));
        Thread.yield();
        return TEXT.toString();
    }
}
