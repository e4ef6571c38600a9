import java.io.IOException;
import java.util.Locale;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.Tuple;

/** The first word of a text, in capitals. */
public class FirstWord extends EvalFunc<String> {
    @Override
    public String exec(Tuple input) throws IOException {
        String text = (String) input.get(0);
        if (text == null) {
            return null;
        }
        int space = text.indexOf(' ');
        return (space < 0 ? text : text.substring(0, space)).toUpperCase(Locale.ROOT);
    }
}
