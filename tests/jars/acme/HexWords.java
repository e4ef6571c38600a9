package acme;

import java.io.IOException;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.PigWarning;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Gives the words of each line as bytes, whose ints are hexadecimal. It has no schema. */
public class HexWords extends LoadFunc {
    private RecordReader<?, ?> reader;

    @Override
    public void setLocation(String location, Job job) throws IOException {
        FileInputFormat.setInputPaths(job, location);
    }

    @Override
    public InputFormat<?, ?> getInputFormat() {
        return new TextInputFormat();
    }

    @Override
    public LoadCaster getLoadCaster() {
        return new Utf8StorageConverter() {
            @Override
            public Integer bytesToInteger(byte[] bytes) {
                return Integer.valueOf(new String(bytes), 16);
            }
        };
    }

    @Override
    public void prepareToRead(RecordReader reader, PigSplit split) {
        this.reader = reader;
    }

    @Override
    public Tuple getNext() throws IOException {
        try {
            if (!reader.nextKeyValue()) {
                return null;
            }
            String line = reader.getCurrentValue().toString();
            if (line.startsWith("#")) {
                warn("skipped " + line, PigWarning.UDF_WARNING_1);
                return getNext();
            } else if (line.equals("throw")) {
                throw new IOException("a bad line");
            }
            Tuple row = TupleFactory.getInstance().newTuple();
            for (String word : line.split(" ")) {
                row.append(new DataByteArray(word));
            }
            return row;
        } catch (InterruptedException error) {
            throw new IOException(error);
        }
    }
}
