// SPDX-License-Identifier: MIT
package domlock;

import java.time.Instant;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * A site's refusal that slowed a key, or a failure that paused it.
 *
 * @param time when it was reported
 * @param status what the site answered; empty if no answer came
 * @param pid the process that had asked, in its own PID namespace; empty if unknown
 * @param label its member's label; empty if the table has forgotten it
 */
public record Incident(Instant time, OptionalInt status, OptionalLong pid, String label) {
    static Incident read(Reply reply) {
        Instant time = Instant.EPOCH.plus(reply.duration());
        int status = reply.count();
        long pid = reply.number();
        return new Incident(time, status == 0 ? OptionalInt.empty() : OptionalInt.of(status),
                pid == 0 ? OptionalLong.empty() : OptionalLong.of(pid), reply.text());
    }
}
