// SPDX-License-Identifier: MIT
package domlock;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * A request for one permit, with every option. Unless told otherwise, it waits for ever at its
 * coordinator's priority, costs 1, and its lock never expires. Immutable, so it can be kept and
 * used again.
 */
public final class LockRequest {
    final List<Target> targets;
    final byte[] packed;
    final int flags;
    final long timeoutNanos;
    final long ttlNanos;
    final int priority;
    final long cost;

    private LockRequest(List<Target> targets, int flags) {
        this(targets, pack(targets), flags, Native.FOREVER, 0, Native.PRIORITY_DEFAULT, 1);
    }

    private LockRequest(List<Target> targets, byte[] packed, int flags, long timeoutNanos,
            long ttlNanos, int priority, long cost) {
        this.targets = targets;
        this.packed = packed;
        this.flags = flags;
        this.timeoutNanos = timeoutNanos;
        this.ttlNanos = ttlNanos;
        this.priority = priority;
        this.cost = cost;
    }

    /** Returns a request for this target. */
    public static LockRequest of(Target target) {
        return anyOf(List.of(target));
    }

    /** Returns a request for whichever of 1 to 4,096 targets can be had first. */
    public static LockRequest anyOf(Collection<Target> targets) {
        return new LockRequest(List.copyOf(targets), 0);
    }

    /**
     * Returns a request for one lock on all of 1 to 8 targets. It holds none of them while it
     * waits, so it cannot deadlock, in whatever order they are named.
     */
    public static LockRequest allOf(Collection<Target> targets) {
        return new LockRequest(List.copyOf(targets), Native.ALL);
    }

    /** Returns this request with a limit on its wait. Zero or less tries once. */
    public LockRequest withTimeout(Duration timeout) {
        return new LockRequest(
                targets, packed, flags, Nanos.atLeastZero(timeout), ttlNanos, priority, cost);
    }

    /** Returns this request with a lock that expires this long after the grant, unless renewed. */
    public LockRequest withExpiry(Duration ttl) {
        if (ttl.isNegative() || ttl.isZero()) {
            throw new IllegalArgumentException("an expiry must be positive, not " + ttl);
        }
        return new LockRequest(targets, packed, flags, timeoutNanos, Nanos.of(ttl), priority, cost);
    }

    /** Returns this request with a priority of its own, in place of its coordinator's. */
    public LockRequest withPriority(Priority priority) {
        return new LockRequest(targets, packed, flags, timeoutNanos, ttlNanos, priority.code, cost);
    }

    /**
     * Returns this request with a cost of 1 to 1,000,000,000, which counts against every quota that
     * it needs. One above a quota's {@code max} could never be granted, so asking for the lock then
     * throws {@link IllegalArgumentException}.
     */
    public LockRequest withCost(long cost) {
        if (cost <= 0) {
            throw new IllegalArgumentException("a cost must be positive, not " + cost);
        }
        return new LockRequest(targets, packed, flags, timeoutNanos, ttlNanos, priority, cost);
    }

    /** Returns this request with a lock that has a {@linkplain DomainLock#token fencing token}. */
    public LockRequest withToken() {
        return withFlag(Native.TOKEN);
    }

    /**
     * Returns this request, but waiting where a full table would fail it with {@link
     * DomlockException.Kind#NO_ROOM}. If its timeout runs out first, the reason is {@link
     * Refusal.Reason#FULL}. A request that only tries still fails.
     */
    public LockRequest withWaitForRoom() {
        return withFlag(Native.WAIT_FOR_ROOM);
    }

    boolean has(int flag) {
        return (flags & flag) != 0;
    }

    private LockRequest withFlag(int flag) {
        return new LockRequest(
                targets, packed, flags | flag, timeoutNanos, ttlNanos, priority, cost);
    }

    /** Each target's kind, lengths, bytes and address, for unpack_request() in jni/permits.c. */
    private static byte[] pack(List<Target> targets) {
        long size = 0;
        for (Target target : targets) {
            size += 3 * Integer.BYTES + target.data.length + target.address.length;
        }
        ByteBuffer packed = ByteBuffer.allocate(Math.toIntExact(size));
        packed.order(ByteOrder.nativeOrder());
        for (Target target : targets) {
            packed.putInt(target.code()).putInt(target.data.length).putInt(target.address.length);
            packed.put(target.data).put(target.address);
        }
        return packed.array();
    }
}
