package trotter;

import java.io.IOException;
import org.apache.pig.EvalFunc;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.util.CastUtils;

/** Turns the bytes that a loader gave into one type, by the loader's own rules. */
final class Caster extends EvalFunc<Object> {
    private final LoadCaster caster;
    private final ResourceFieldSchema field;
    private final Reports.Warnings warnings;

    Caster(LoadFunc loader, FieldSchema to, Reports.Warnings warnings) throws IOException {
        caster = loader.getLoadCaster();
        field = new ResourceFieldSchema(to);
        this.warnings = warnings;
    }

    /** Otherwise its bytes are text, which the engine converts. */
    static boolean isNeeded(LoadFunc loader) throws IOException {
        LoadCaster caster = loader.getLoadCaster();
        return caster != null && caster.getClass() != Utf8StorageConverter.class;
    }

    Object cast(Object value) {
        try {
            return value instanceof DataByteArray bytes && field.getType() != DataType.BYTEARRAY
                    ? CastUtils.convertToType(caster, bytes.get(), field, field.getType()) : value;
        } catch (IOException error) {
            warnings.warn(this, "its caster failed, which gave null: " + error.getMessage(), null);
            return null;
        }
    }

    @Override
    public Object exec(Tuple arguments) throws IOException {
        return cast(arguments.get(0));
    }
}
