package acme;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.TerminatingAccumulator;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;

/** The first value and the size of each piece that it is fed, of at most three. */
public class Pieces extends EvalFunc<String> implements TerminatingAccumulator<String> {
    private final List<String> pieces = new ArrayList<>();

    @Override
    public String exec(Tuple input) {
        return "whole";
    }

    @Override
    public void accumulate(Tuple input) throws IOException {
        DataBag bag = (DataBag) input.get(0);
        pieces.add(bag.iterator().next().get(0) + "+" + bag.size());
    }

    @Override
    public boolean isFinished() {
        return pieces.size() == 3;
    }

    @Override
    public String getValue() {
        return String.join(" ", pieces);
    }

    @Override
    public void cleanup() {
        pieces.clear();
    }
}
