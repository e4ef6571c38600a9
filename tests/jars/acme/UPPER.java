package acme;

import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** Has the short name of a builtin. */
public class UPPER extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) {
        return "acme's";
    }
}
