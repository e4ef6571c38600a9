package datafu.pig.hash;

import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** A user's own build of a class that has a native form. */
public class MD5 extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) {
        return "patched";
    }
}
