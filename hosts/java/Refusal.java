package trotter;

/** A failure that the host has put into words. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    final String hint;
    final int line;

    Refusal(String message, String hint, int line) {
        super(message);
        this.hint = hint;
        this.line = line;
    }

    Refusal(String message, String hint) {
        this(message, hint, 0);
    }
}
