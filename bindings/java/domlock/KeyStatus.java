// SPDX-License-Identifier: MIT
package domlock;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A key at one moment, across all processes. {@link #equals} compares only the components.
 *
 * @param key the key; a listing knows only the first 32 bytes of one that is over 48
 * @param keyLength the length of the whole key in bytes
 * @param limit how many may hold it at once; {@link Integer#MAX_VALUE} unless {@link #hasLimit}
 * @param waiting how many requests wait for it
 * @param reason why a try would be refused; empty if it would not
 * @param pauseLeft how much longer it is paused
 * @param restLeft how much longer it rests
 * @param holders who holds it, oldest first; an address or a total with no limit records none
 */
public record KeyStatus(Target key, int keyLength, int limit, int waiting,
        Optional<Refusal.Reason> reason, Duration pauseLeft, Duration restLeft,
        List<Holder> holders) {
    /**
     * One permit's holder.
     *
     * @param pid its process, in that process's own PID namespace
     * @param label its member's label
     * @param held how long it has held the permit
     * @param timeLeft until the permit expires; empty if it never will
     */
    public record Holder(long pid, String label, Duration held, Optional<Duration> timeLeft) {}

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

    /** Returns the delay in force from {@link DomainCoordinator#learnDelay}, or zero. */
    public Duration delay() {
        return key.details.learnt().delay();
    }

    /** Returns the interval that the site's refusals have taught, or zero. */
    public Duration learntInterval() {
        return key.details.learnt().interval();
    }

    /** Returns how many grants are left of a quota that the site announced, if it did. */
    public OptionalLong allowance() {
        long grants = key.details.learnt().allowance();
        return grants < 0 ? OptionalLong.empty() : OptionalLong.of(grants);
    }

    /** Returns the time until the {@link #allowance} is reset, or zero. */
    public Duration allowanceLeft() {
        return key.details.learnt().allowanceLeft();
    }

    /** Returns how many failures were reported in a row. */
    public long failures() {
        return key.details.learnt().failures();
    }

    /** Returns the latest incident, if the table knows of one. */
    public Optional<Incident> incident() {
        return key.details.learnt().incident();
    }

    /** Returns whether the key is kept only for what was learnt, and gives way to new keys. */
    public boolean isCached() {
        return key.details.learnt().isCached();
    }

    static List<KeyStatus> readAll(Reply reply) {
        var keys = new ArrayList<KeyStatus>();
        while (reply.hasMore()) {
            Target key = reply.key().with(Details.ofStatus(reply));
            keys.add(new KeyStatus(key, reply.count(), reply.limit(), reply.count(),
                    Optional.of(reply.number()).filter(code -> code != 0).map(Refusal.Reason::of),
                    reply.duration(), reply.duration(), readHolders(reply)));
        }
        return List.copyOf(keys);
    }

    private static List<Holder> readHolders(Reply reply) {
        var holders = new Holder[reply.count()];
        for (int i = 0; i < holders.length; i++) {
            holders[i] = new Holder(
                    reply.number(), reply.text(), reply.duration(), Nanos.optional(reply.number()));
        }
        return List.of(holders);
    }
}
