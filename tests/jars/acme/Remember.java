package acme;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.UDFContext;

/** Says what reaches a task from planning: its argument's name, a property, and a cached file. */
public class Remember extends EvalFunc<String> {
    private String signature;

    private Properties own() {
        return UDFContext.getUDFContext().getUDFProperties(getClass(), new String[] {signature});
    }

    @Override
    public void setUDFContextSignature(String signature) {
        this.signature = signature;
    }

    @Override
    public Schema outputSchema(Schema input) {
        if (UDFContext.getUDFContext().isFrontend()) {
            own().put("name", input.getFields().get(0).alias);
        }
        return null;
    }

    @Override
    public List<String> getCacheFiles() {
        return Collections.singletonList("lists/words#words");
    }

    @Override
    public String exec(Tuple input) throws IOException {
        UDFContext context = UDFContext.getUDFContext();
        return own().get("name") + " " + getInputSchema().getField(0).alias + " " + context.isFrontend() + " "
                + context.getJobConf().get("acme.colour") + " " + Files.readAllLines(Paths.get("words"));
    }

    @Override
    public void finish() {
        System.err.println("finished " + own().get("name"));
    }
}
