package acme;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.util.Utils;

/** Has overloads, which say which of them was chosen. */
public class Twice extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) throws IOException {
        return (String) input.get(0) + input.get(0);
    }

    public static class OfLong extends EvalFunc<Long> {
        @Override
        public Long exec(Tuple input) throws IOException {
            return 2 * (Long) input.get(0);
        }
    }

    public static class OfBag extends EvalFunc<Long> {
        @Override
        public Long exec(Tuple input) throws IOException {
            return 2 * ((DataBag) input.get(0)).size();
        }
    }

    @Override
    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
        return Arrays.asList(new FuncSpec(Twice.class.getName(), Utils.getSchemaFromString("a:chararray")),
                new FuncSpec(OfLong.class.getName(), Utils.getSchemaFromString("a:long")),
                new FuncSpec(OfBag.class.getName(), Utils.getSchemaFromString("a:{(b:int)}")));
    }
}
