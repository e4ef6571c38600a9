package acme;

import org.apache.pig.EvalFunc;
import org.apache.pig.builtin.OutputSchema;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** The Java class of each argument. */
@OutputSchema("classes:{(name:chararray)}")
public class ClassesOf extends EvalFunc<DataBag> {
    private final DataBag reused = BagFactory.getInstance().newDefaultBag();

    @Override
    public DataBag exec(Tuple input) {
        reused.clear();
        for (Object value : input.getAll()) {
            reused.add(TupleFactory.getInstance().newTuple(DataType.findTypeName(value)));
        }
        return reused;
    }
}
