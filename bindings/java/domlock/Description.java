// SPDX-License-Identifier: MIT
package domlock;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A target's key, and the settings that the rules give it. {@link #equals} compares only the
 * components.
 *
 * @param key what the target is limited under
 * @param group the rule group whose permits it shares, if any
 * @param limit how many may hold it at once; {@link Integer#MAX_VALUE} unless {@link #hasLimit}
 * @param gap how long each permit rests after it is given back
 * @param interval the least time between two grants
 */
public record Description(
        Target key, Optional<String> group, int limit, Duration gap, Duration interval) {
    /** Returns false for a scope whose rules state no limit. */
    public boolean hasLimit() {
        return limit != Reply.NO_LIMIT;
    }

    /** Returns the key's quotas, shortest window first. */
    public List<Quota> rate() {
        return key.details.rate();
    }

    /** Returns how many times as long as it was held a permit rests, or 0. */
    public double gapFactor() {
        return key.details.gapFactor();
    }

    /** Returns the longest pause that a site's answer can cause. */
    public Duration maxPause() {
        return key.details.maxPause();
    }

    static List<Description> readAll(Reply reply, Target target) {
        var keys = new ArrayList<Description>();
        while (reply.hasMore()) {
            Target key = reply.key().with(Details.ofDescription(reply));
            // The library does not repeat a raw key, which is the target itself.
            keys.add(new Description(key.data.length == 0 ? target.with(key.details) : key,
                    Optional.of(reply.text()).filter(name -> !name.isEmpty()), reply.limit(),
                    reply.duration(), reply.duration()));
        }
        return List.copyOf(keys);
    }
}
