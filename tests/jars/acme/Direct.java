package acme;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.pig.StoreFunc;
import org.apache.pig.data.Tuple;

/** Has no committer, and appends rows to one file at its location, or for table:NAME prints them. */
public class Direct extends StoreFunc {
    private String location;

    @Override
    public String relToAbsPathForStoreLocation(String location, Path directory) throws IOException {
        return location.startsWith("table:") ? location : super.relToAbsPathForStoreLocation(location, directory);
    }

    @Override
    public void setStoreLocation(String location, Job job) {
        this.location = location;
    }

    @Override
    public OutputFormat<?, ?> getOutputFormat() {
        return new NullOutputFormat<>();
    }

    @Override
    public void prepareToWrite(RecordWriter writer) {}

    @Override
    public void putNext(Tuple row) throws IOException {
        if (location.startsWith("table:")) {
            System.err.println(location + " " + row);
            return;
        }
        try (java.io.Writer file = new java.io.FileWriter(new Path(location).toUri().getPath(), true)) {
            file.write(row + "\n");
        }
    }
}
