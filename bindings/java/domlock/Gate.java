// SPDX-License-Identifier: MIT
package domlock;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.stream.IntStream;

/**
 * The quick way into native code, for calls that never block. A call holds the gate that its thread
 * hashes to, and a close waits for it. That takes one swap where a read lock takes two, and threads
 * seldom share a cache line. Each gate also has room for a target in native memory, which spares
 * the C half a call back into the JVM.
 */
final class Gate {
    private static final AtomicIntegerFieldUpdater<Gate> HELD =
            AtomicIntegerFieldUpdater.newUpdater(Gate.class, "held");
    private static final Gate[] ALL =
            IntStream.range(0, Native.GATES).mapToObj(Gate::new).toArray(Gate[]::new);

    final int number;
    final ByteBuffer room;
    /** After an exception, clear this in place: calling leave() could overflow the stack again. */
    volatile int held;

    /** Keeps each gate's {@code held} in a cache line of its own. */
    private long pad1, pad2, pad3, pad4, pad5;

    private Gate(int number) {
        this.number = number;
        room = Native.gateRoom(number);
    }

    /** Returns this thread's gate, or null if another thread holds it. */
    static Gate enter() {
        Gate gate = ALL[Thread.currentThread().hashCode() & (Native.GATES - 1)];
        return HELD.compareAndSet(gate, 0, 1) ? gate : null;
    }

    void leave() {
        HELD.lazySet(this, 0);
    }

    /** Returns once every call that has entered by now has left. */
    static void drainAll() {
        for (Gate gate : ALL) {
            while (gate.held != 0) {
                Thread.yield();
            }
        }
    }
}
