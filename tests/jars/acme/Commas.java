package acme;

import org.apache.pig.builtin.PigStorage;

public class Commas extends PigStorage {
    public Commas() {
        super(",", "-schema");
    }
}
