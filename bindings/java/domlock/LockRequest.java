// SPDX-License-Identifier: MIT
package domlock;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * A request for one permit, with every option. Unless told otherwise, it waits for ever at its
 * coordinator's priority, and its lock never expires. Immutable, so it can be kept and used again.
 */
public final class LockRequest {
    final List<Target> targets;
    final byte[] packed;
    final long timeoutNanos;
    final long ttlNanos;
    final int priority;
    final boolean waitsForRoom;

    private LockRequest(List<Target> targets, byte[] packed, long timeoutNanos, long ttlNanos,
            int priority, boolean waitsForRoom) {
        this.targets = targets;
        this.packed = packed;
        this.timeoutNanos = timeoutNanos;
        this.ttlNanos = ttlNanos;
        this.priority = priority;
        this.waitsForRoom = waitsForRoom;
    }

    /** Returns a request for this target. */
    public static LockRequest of(Target target) {
        return anyOf(List.of(target));
    }

    /** Returns a request for whichever of 1 to 4,096 targets can be had first. */
    public static LockRequest anyOf(Collection<Target> targets) {
        List<Target> copy = List.copyOf(targets);
        return new LockRequest(copy, pack(copy), Native.FOREVER, 0, Native.PRIORITY_DEFAULT, false);
    }

    /** Returns this request with a limit on its wait. Zero or less tries once. */
    public LockRequest withTimeout(Duration timeout) {
        return new LockRequest(
                targets, packed, Nanos.atLeastZero(timeout), ttlNanos, priority, waitsForRoom);
    }

    /** Returns this request with a lock that expires this long after the grant, unless renewed. */
    public LockRequest withExpiry(Duration ttl) {
        if (ttl.isNegative() || ttl.isZero()) {
            throw new IllegalArgumentException("an expiry must be positive, not " + ttl);
        }
        return new LockRequest(
                targets, packed, timeoutNanos, Nanos.of(ttl), priority, waitsForRoom);
    }

    /** Returns this request with a priority of its own, in place of its coordinator's. */
    public LockRequest withPriority(Priority priority) {
        return new LockRequest(
                targets, packed, timeoutNanos, ttlNanos, priority.code, waitsForRoom);
    }

    /**
     * Returns this request, but waiting where a full table would fail it with {@link
     * DomlockException.Kind#NO_ROOM}. If its timeout runs out first, the reason is {@link
     * Refusal.Reason#FULL}. A request that only tries still fails.
     */
    public LockRequest withWaitForRoom() {
        return new LockRequest(targets, packed, timeoutNanos, ttlNanos, priority, true);
    }

    /** Each target's kind, length and bytes, for unpack_request() in jni/permits.c. */
    private static byte[] pack(List<Target> targets) {
        long size = 0;
        for (Target target : targets) {
            size += 2 * Integer.BYTES + target.data.length;
        }
        ByteBuffer packed = ByteBuffer.allocate(Math.toIntExact(size));
        packed.order(ByteOrder.nativeOrder());
        for (Target target : targets) {
            packed.putInt(target.code()).putInt(target.data.length).put(target.data);
        }
        return packed.array();
    }
}
