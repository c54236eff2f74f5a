// SPDX-License-Identifier: MIT
package domlock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Arrays;

/** Strings to and from UTF-8, refusing what would not arrive as it was written. */
final class Text {
    private Text() {}

    /** getBytes() turns half a surrogate pair into '?', which would end a URL's host there. */
    static byte[] encode(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
                    throw new IllegalArgumentException(
                            "the text has half a surrogate pair at index " + i);
                }
                i++;
            }
        }
        return text.getBytes(UTF_8);
    }

    /** Returns the text with a closing NUL; {@code what} names it in a refusal. */
    static byte[] cString(String text, String what) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException(what + " has a NUL character in it");
        }
        byte[] bytes = encode(text);
        return Arrays.copyOf(bytes, bytes.length + 1);
    }

    /** Returns a file's absolute name as the kernel has it, with a closing NUL. */
    static byte[] path(Path file) {
        if (file.getFileSystem() != FileSystems.getDefault()) {
            throw new IllegalArgumentException(file.toUri() + " is not in the default file system");
        }
        // The name need not be UTF-8, and only its URI gives the bytes. There, '+' is no space.
        String escaped = file.toUri().getRawPath().replace("+", "%2B");
        return (URLDecoder.decode(escaped, ISO_8859_1) + '\0').getBytes(ISO_8859_1);
    }

    static String decode(byte[] bytes) {
        return new String(bytes, UTF_8);
    }
}
