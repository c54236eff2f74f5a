// SPDX-License-Identifier: MIT
package domlock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** What a site answered, as the library takes it. Only the library reads headers. */
final class Answer {
    static final Answer NONE = new Answer(0, Map.of());

    /** A token of RFC 9110. */
    private static final Pattern NAME = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");

    private final int status;
    private final byte[] lines;

    Answer(int status, Map<String, ? extends List<String>> headers) {
        if (status < 0) {
            throw new IllegalArgumentException("a status cannot be negative, as " + status
                    + " is; use reportFailure if no valid answer came");
        }
        this.status = status;
        lines = toLines(headers);
    }

    void report(long dl, long permit, Target target) {
        Native.report(dl, permit, target.data, target.code(), status, lines);
    }

    /** Headers are a stranger's, so no name or value may throw, or pass for another header. */
    private static byte[] toLines(Map<String, ? extends List<String>> headers) {
        var lines = new StringBuilder();
        headers.forEach((name, values) -> {
            // HttpURLConnection files the status line under null.
            if (name == null || values == null || !NAME.matcher(name).matches()) {
                return;
            }
            for (String value : values) {
                if (value != null) {
                    lines.append(name).append(": ").append(onOneLine(value)).append('\n');
                }
            }
        });
        // A byte for each character, as clients read them off the wire.
        return lines.toString().getBytes(ISO_8859_1);
    }

    private static String onOneLine(String value) {
        return value.replace('\r', ' ').replace('\n', ' ').replace('\0', ' ');
    }
}
