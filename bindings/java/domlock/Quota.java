// SPDX-License-Identifier: MIT
package domlock;

import java.time.Duration;
import java.util.List;

/**
 * One window of a key's {@code rate}.
 *
 * @param max the costs granted in any span of {@code window} add up to at most this
 * @param window the length of that span
 * @param used what counts against it now, which {@link DomainLock#charge} can take above
 *     {@code max}; 0 in a {@link Description}
 */
public record Quota(long max, Duration window, long used) {
    static List<Quota> readAll(Reply reply) {
        var rate = new Quota[reply.count()];
        for (int i = 0; i < rate.length; i++) {
            rate[i] = new Quota(reply.number(), reply.duration(), reply.number());
        }
        return List.of(rate);
    }
}
