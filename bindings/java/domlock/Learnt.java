// SPDX-License-Identifier: MIT
package domlock;

import java.time.Duration;
import java.util.Optional;

/** What the table has learnt about a key; see {@link KeyStatus}. No allowance is -1. */
record Learnt(Duration delay, Duration interval, long allowance, Duration allowanceLeft,
        long failures, boolean isCached, Optional<Incident> incident) {
    static final Learnt NOTHING =
            new Learnt(Duration.ZERO, Duration.ZERO, -1, Duration.ZERO, 0, false, Optional.empty());

    static Learnt read(Reply reply) {
        return new Learnt(reply.duration(), reply.duration(), reply.number(), reply.duration(),
                reply.number(), reply.flag(),
                reply.flag() ? Optional.of(Incident.read(reply)) : Optional.empty());
    }
}
