// SPDX-License-Identifier: MIT
package domlock;

import java.time.Duration;
import java.util.Optional;

/**
 * Why no permit could be had.
 *
 * @param target the target that this is about, of those that were asked for
 * @param reason what stands in the way
 * @param retryAfter there is no use in trying sooner; empty if nobody can tell. For a quota, it is
 *     when enough will be free
 */
public record Refusal(Target target, Reason reason, Optional<Duration> retryAfter) {
    /** What stands in the way of a grant. More may be added. */
    public enum Reason {
        /** The key is at its limit, or it is another's turn. */
        BUSY,
        /** A gap or an interval, perhaps learnt, has not passed, or a quota has too little left. */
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

    /**
     * Returns the target's scope that refused; empty if it was the target's own key. {@link
     * #equals} does not compare it.
     */
    public Optional<Target.Scope> scope() {
        return target.details.scope();
    }

    /** Returns the window of the quota that refused, if one did. {@link #equals} ignores it too. */
    public Optional<Duration> window() {
        return target.details.window();
    }

    static Refusal of(Target target, long[] result) {
        Details details = Details.ofRefusal(Target.Scope.of(result[Native.RESULT_SCOPE]),
                Nanos.optional(result[Native.RESULT_WINDOW]).filter(span -> !span.isZero()));
        return new Refusal(target.with(details), Reason.of(result[Native.RESULT_REASON]),
                Nanos.optional(result[Native.RESULT_RETRY]));
    }
}
