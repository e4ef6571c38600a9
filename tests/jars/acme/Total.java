package acme;

import java.io.IOException;
import org.apache.pig.Algebraic;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** A sum, times the number in its DEFINE. It is negative where no combiner was used. */
public class Total extends EvalFunc<Long> implements Algebraic {
    public Total(String factor) {}

    private static long sum(Tuple input) throws IOException {
        long sum = 0;
        for (Tuple row : (DataBag) input.get(0)) {
            sum += row.get(0) == null ? 0 : ((Number) row.get(0)).longValue();
        }
        return sum;
    }

    @Override
    public Long exec(Tuple input) throws IOException {
        return -1 - sum(input);
    }

    public static class Partial extends EvalFunc<Tuple> {
        private final Tuple reused = TupleFactory.getInstance().newTuple(1);

        public Partial() {}

        public Partial(String factor) {}

        @Override
        public Tuple exec(Tuple input) throws IOException {
            reused.set(0, sum(input));
            return reused;
        }
    }

    public static class Final extends EvalFunc<Long> {
        private final long factor;

        public Final() {
            this("1");
        }

        public Final(String factor) {
            this.factor = Long.parseLong(factor);
        }

        @Override
        public Long exec(Tuple input) throws IOException {
            return factor * sum(input);
        }
    }

    @Override
    public String getInitial() {
        return Partial.class.getName();
    }

    @Override
    public String getIntermed() {
        return Partial.class.getName();
    }

    @Override
    public String getFinal() {
        return Final.class.getName();
    }
}
