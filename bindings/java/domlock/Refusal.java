// SPDX-License-Identifier: MIT
package domlock;

import java.time.Duration;
import java.util.Optional;

/**
 * Why no permit could be had.
 *
 * @param target the target that this is about, of those that were asked for
 * @param reason what stands in the way
 * @param retryAfter there is no use in trying sooner; empty if nobody can tell
 */
public record Refusal(Target target, Reason reason, Optional<Duration> retryAfter) {
    /** What stands in the way of a grant. More may be added. */
    public enum Reason {
        /** The key is at its limit, or it is another's turn. */
        BUSY,
        /** A gap, an interval or a learnt delay has not passed. */
        RESTING,
        /** The key is paused. */
        PAUSED,
        /** The key's limit is 0. */
        BLOCKED,
        /** The table had no room. Only a request {@link LockRequest#withWaitForRoom} gets this. */
        FULL;

        /** From enum domlock_reason. One that a later library adds reads as BUSY. */
        static Reason of(long code) {
            return code >= 1 && code <= values().length ? values()[(int) code - 1] : BUSY;
        }
    }

    static Refusal of(Target target, long[] result) {
        return new Refusal(target, Reason.of(result[Native.RESULT_REASON]),
                Nanos.optional(result[Native.RESULT_RETRY]));
    }
}
