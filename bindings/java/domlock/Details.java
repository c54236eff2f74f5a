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
record Details(List<Quota> rate, Optional<Target.Scope> scope, Optional<Duration> window) {
    static final Details NONE = ofKey(List.of());

    static Details ofKey(List<Quota> rate) {
        return new Details(rate, Optional.empty(), Optional.empty());
    }

    static Details ofRefusal(Optional<Target.Scope> scope, Optional<Duration> window) {
        return new Details(List.of(), scope, window);
    }
}
