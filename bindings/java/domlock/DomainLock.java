// SPDX-License-Identifier: MIT
package domlock;

import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * One permit. It belongs to the coordinator and not to a thread, so any thread may close it. One
 * that is garbage-collected unclosed is released, with a warning to the logger {@code domlock}.
 */
public final class DomainLock implements AutoCloseable {
    private static final AtomicIntegerFieldUpdater<DomainLock> RELEASED =
            AtomicIntegerFieldUpdater.newUpdater(DomainLock.class, "released");

    private final Handle handle;
    private final Target target;
    /** Null for a plain lock, which is so spared an allocation. */
    private final Grant grant;
    final long permit;
    private volatile int released;

    DomainLock(Handle handle, long permit, Target target, Grant grant) {
        this.handle = handle;
        this.permit = permit;
        this.target = target;
        this.grant = grant;
    }

    /** Returns the target as it was asked for: the one granted of any, or the first of all. */
    public Target target() {
        return target;
    }

    /** Returns the targets that are locked: one, unless it came of {@link LockRequest#allOf}. */
    public List<Target> targets() {
        return grant == null ? List.of(target) : grant.targets();
    }

    /**
     * Returns the fencing token, if the request was made {@link LockRequest#withToken}. A key's
     * tokens rise with every such grant, in any process, though not one by one.
     */
    public OptionalLong token() {
        return grant == null || grant.token() == 0 ? OptionalLong.empty()
                                                   : OptionalLong.of(grant.token());
    }

    /** Returns false once the lock is closed, has expired or was revoked. */
    public boolean isHeld() {
        return nanosLeft() != 0;
    }

    /** Returns the time until the lock expires: zero if it is not held, empty if it never will. */
    public Optional<Duration> timeLeft() {
        return Nanos.optional(nanosLeft());
    }

    /**
     * Moves the expiry to {@code ttl} from now.
     *
     * @throws DomlockException of the kind {@code STALE} if the lock is not held
     * @throws IllegalArgumentException if it was taken without an expiry
     */
    public void renew(Duration ttl) {
        run(dl -> Native.renew(dl, permit, Nanos.of(ttl)));
    }

    /**
     * Adds 0 to 1,000,000,000 to every quota that the lock needed, for work that cost more than was
     * asked for. It may overdraw a quota, and it counts even if the lock is closed or lost.
     *
     * @throws DomlockException of the kind {@code NO_ROOM} if the table has no room for one of the
     *     quotas; the others were charged
     */
    public void charge(long cost) {
        if (cost < 0) {
            throw new IllegalArgumentException(
                    "a charge cannot be negative, as " + cost + " is; there are no refunds");
        }
        LockRequest held = LockRequest.allOf(targets());
        run(dl -> Native.charge(dl, held.packed, held.targets.size(), cost));
    }

    /**
     * Tells the table what {@link #target} answered, so that every process backs off as it asks.
     * Call it for each answer, before the close. It counts even if the lock has been lost.
     *
     * @param status HTTP's, from 100 to 999
     * @param headers as from {@code HttpHeaders.map()} or {@code URLConnection.getHeaderFields()}
     * @throws IllegalArgumentException if the headers are over 65,536 bytes; nothing changes
     */
    public void report(int status, Map<String, ? extends List<String>> headers) {
        report(target, status, headers);
    }

    /** Does {@link #report(int, Map)} for the one of {@link #targets} that answered. */
    public void report(Target answered, int status, Map<String, ? extends List<String>> headers) {
        var answer = new Answer(status, headers);
        run(dl -> answer.report(dl, permit, answered));
    }

    /** Tells the table that {@link #target} gave no answer, as after a timeout or a reset. */
    public void reportFailure() {
        reportFailure(target);
    }

    /** Does {@link #reportFailure()} for the one of {@link #targets} that gave no answer. */
    public void reportFailure(Target silent) {
        run(dl -> Answer.NONE.report(dl, permit, silent));
    }

    /**
     * Pauses {@link #target}'s key for every process and gives the permit back, with no grant in
     * between.
     *
     * @throws DomlockException of the kind {@code STALE} if the lock is not held; nothing is paused.
     *     Of the kind {@code NO_ROOM} if the rules have moved the key and there is no room to pause
     *     it; the lock is released all the same
     */
    public void releaseAndPause(Duration pause) {
        try {
            run(dl -> Native.releaseAndPause(dl, permit, Nanos.of(pause)));
        } catch (DomlockException failure) {
            if (failure.kind() == DomlockException.Kind.NO_ROOM) {
                markReleased();
            }
            throw failure;
        }
        markReleased();
    }

    /** Gives the permit back, and returns whether it was held until now. */
    public boolean release() {
        return markReleased() && giveBack();
    }

    /**
     * Gives the permit back. It does nothing if the lock or its coordinator is closed already.
     *
     * @throws DomlockException of the kind {@code STALE} if the lock had expired or was revoked,
     *     so that the work it guarded may have gone over the limit
     */
    @Override
    public void close() {
        if (markReleased() && !giveBack() && !handle.isClosed()) {
            throw new DomlockException(DomlockException.Kind.STALE,
                    "the lock on " + target + " expired or was revoked before it was closed");
        }
    }

    /**
     * Does {@link DomainCoordinator#setValue}, fenced by this lock.
     *
     * @throws DomlockException of the kind {@code STALE} if the lock is not held; nothing changes
     */
    public long setValue(String name, byte[] data) {
        return fenced(values -> values.set(name, data));
    }

    /** Does {@link DomainCoordinator#setEphemeralValue}, fenced as {@link #setValue} is. */
    public long setEphemeralValue(String name, byte[] data) {
        return fenced(values -> values.setEphemeral(name, data));
    }

    /** Does {@link DomainCoordinator#compareAndSetValue}, fenced as {@link #setValue} is. */
    public OptionalLong compareAndSetValue(String name, long version, byte[] data) {
        return fenced(values -> values.compareAndSet(name, version, data));
    }

    /** Does {@link DomainCoordinator#deleteValue}, fenced as {@link #setValue} is. */
    public boolean deleteValue(String name) {
        return fenced(values -> values.delete(name));
    }

    @Override
    public String toString() {
        return "DomainLock[" + target + "]";
    }

    boolean isReleased() {
        return released != 0;
    }

    /** Returns whether this call was the first. */
    private boolean markReleased() {
        return RELEASED.getAndSet(this, 1) == 0;
    }

    // The reachability fences keep the lock from being taken for a leak during its last call.

    private boolean giveBack() {
        try {
            return handle.release(permit);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private long nanosLeft() {
        try {
            return handle.callOr(dl -> Native.timeLeft(dl, permit), 0L);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private <T> T fenced(Function<Values, T> write) {
        try {
            return write.apply(new Values(handle, permit));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private void run(LongConsumer call) {
        try {
            handle.run(call);
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}
