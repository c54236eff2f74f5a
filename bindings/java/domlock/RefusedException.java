// SPDX-License-Identifier: MIT
package domlock;

import java.util.Locale;

/** A {@link LockRequest}'s try was refused, or its wait ran out. */
public final class RefusedException extends Exception {
    private static final long serialVersionUID = 1;

    private final transient Refusal refusal;

    RefusedException(Refusal refusal) {
        super(message(refusal));
        this.refusal = refusal;
    }

    private static String message(Refusal refusal) {
        if (refusal.reason() == Refusal.Reason.FULL) {
            return "the table has no room for " + refusal.target();
        }
        return refusal.scope().map(scope -> "the " + word(scope) + " of ").orElse("")
                + refusal.target() + " is " + word(refusal.reason())
                + refusal.retryAfter().map(time -> " for " + time.toMillis() + " ms").orElse("")
                + refusal.window().map(span -> ", by its quota per " + span.toMillis() + " ms")
                        .orElse("");
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** Returns the reason and the time to retry. It is not serialised with the exception. */
    public Refusal refusal() {
        return refusal;
    }
}
