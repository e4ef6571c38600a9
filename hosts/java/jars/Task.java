package trotter;

/** A function, loader or storer, from its start in a worker to the end of the run. */
abstract class Task {
    final Use use;
    /** That is being computed. */
    int row = Channel.NO_ROW;

    Task(Use use) {
        this.use = use;
    }

    abstract void answer(char kind, Reader request, Writer reply) throws Exception;

    /** For an error: a sentence on how far it has got, or null. */
    String place() {
        return null;
    }

    final int takeRow() {
        int failed = row;
        row = Channel.NO_ROW;
        return failed;
    }
}
