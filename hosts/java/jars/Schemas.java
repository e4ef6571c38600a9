package trotter;

import java.util.List;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Schemas in messages. */
final class Schemas {
    private static final int UNKNOWN = -1;

    private Schemas() {}

    /** Null if the fields are not known. */
    static Schema read(Reader request) throws FrontendException {
        int count = request.number();
        Schema schema = count == UNKNOWN ? null : new Schema();
        for (; count > 0; count--) {
            String name = request.text();
            byte type = (byte) request.number();
            schema.add(new FieldSchema(name.isEmpty() ? null : name, read(request), type));
        }
        return schema;
    }

    static void write(Schema schema, Writer reply) {
        reply.number(schema == null ? UNKNOWN : schema.size());
        for (FieldSchema field : schema == null ? List.<FieldSchema>of() : schema.getFields()) {
            reply.text(field == null || field.alias == null ? "" : field.alias);
            reply.number(field == null ? 0 : field.type);
            write(field == null ? null : field.schema, reply);
        }
    }
}
