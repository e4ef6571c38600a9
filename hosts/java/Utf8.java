package trotter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/** A byte that is not UTF-8 passes through as a lone surrogate, U+DC80 to U+DCFF. */
final class Utf8 {
    private Utf8() {}

    static String decode(byte[] bytes, int start, int size) {
        String text = new String(bytes, start, size, UTF_8);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        ByteBuffer from = ByteBuffer.wrap(bytes, start, size);
        CharBuffer to = CharBuffer.allocate(size);
        CharsetDecoder decoder = UTF_8.newDecoder();
        while (decoder.decode(from, to, true).isError()) {
            to.put((char) (0xDC00 | (from.get() & 0xFF)));
        }
        return to.flip().toString();
    }

    private static boolean isEscape(int letter) {
        return letter >= 0xDC80 && letter <= 0xDCFF;
    }

    static byte[] encode(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (isEscape(text.charAt(i))) {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                text.codePoints().forEach(letter -> bytes.writeBytes(isEscape(letter)
                        ? new byte[] {(byte) letter} : Character.toString(letter).getBytes(UTF_8)));
                return bytes.toByteArray();
            }
        }
        return text.getBytes(UTF_8);
    }
}
