package acme;

import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** Gives its arguments back, under their own schema. */
public class Same extends EvalFunc<Tuple> {
    @Override
    public Tuple exec(Tuple input) {
        return input;
    }

    @Override
    public Schema outputSchema(Schema input) {
        return new Schema(new Schema.FieldSchema("same", input));
    }
}
