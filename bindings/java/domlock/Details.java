// SPDX-License-Identifier: MIT
package domlock;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What {@link Refusal}, {@link Description} and {@link KeyStatus} tell beyond their components.
 *
 * <p>A released record can gain no component, because a record pattern that names the old ones
 * would no longer compile, and a record can have no other field. So these travel in the record's
 * {@link Target}, which neither shows nor compares them.
 */
record Details(List<Quota> rate, double gapFactor, Duration maxPause, Learnt learnt,
        Optional<Target.Scope> scope, Optional<Duration> window) {
    static final Details NONE = ofRefusal(Optional.empty(), Optional.empty());

    static Details ofDescription(Reply reply) {
        return new Details(Quota.readAll(reply), reply.decimal(), reply.duration(), Learnt.NOTHING,
                Optional.empty(), Optional.empty());
    }

    static Details ofStatus(Reply reply) {
        return new Details(Quota.readAll(reply), reply.decimal(), Duration.ZERO, Learnt.read(reply),
                Optional.empty(), Optional.empty());
    }

    static Details ofRefusal(Optional<Target.Scope> scope, Optional<Duration> window) {
        return new Details(List.of(), 0, Duration.ZERO, Learnt.NOTHING, scope, window);
    }
}
