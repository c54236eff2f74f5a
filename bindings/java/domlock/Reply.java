// SPDX-License-Identifier: MIT
package domlock;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;

/** Reads what jni/inspect.c wrote: 64-bit numbers, doubles, and bytes that follow their length. */
final class Reply {
    /** Stands for DOMLOCK_NO_LIMIT, so that comparing a count with a limit still works. */
    static final int NO_LIMIT = Integer.MAX_VALUE;

    private final ByteBuffer buffer;

    Reply(byte[] bytes) {
        buffer = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }

    boolean hasMore() {
        return buffer.hasRemaining();
    }

    long number() {
        return buffer.getLong();
    }

    double decimal() {
        return buffer.getDouble();
    }

    boolean flag() {
        return number() != 0;
    }

    int count() {
        return Math.toIntExact(number());
    }

    int limit() {
        return (int) Math.min(number(), NO_LIMIT);
    }

    Duration duration() {
        return Duration.ofNanos(number());
    }

    byte[] bytes() {
        byte[] bytes = new byte[count()];
        buffer.get(bytes);
        return bytes;
    }

    String text() {
        return Text.decode(bytes());
    }

    Target key() {
        return new Target(count(), bytes());
    }
}
