// SPDX-License-Identifier: MIT
package domlock;

import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * The native pointer, and the only way to it. domlock_close() must not overlap any other call, so
 * a call holds a read lock or a gate, and the close takes the write lock for good and drains the
 * gates. Users' code runs outside.
 */
final class Handle {
    private final long pointer;
    private final StampedLock calls = new StampedLock();
    private final ReentrantLock closers = new ReentrantLock();

    /** Turns new calls away, or a stream of them could keep the write lock from the close. */
    private volatile boolean closing;

    Handle(long pointer) {
        this.pointer = pointer;
    }

    static IllegalStateException closed() {
        return new IllegalStateException("the coordinator is closed");
    }

    <T> T call(LongFunction<T> call) {
        return callOr(call, null);
    }

    void run(LongConsumer call) {
        if (!runIfOpen(call)) {
            throw closed();
        }
    }

    boolean runIfOpen(LongConsumer call) {
        return callOr(dl -> {
            call.accept(dl);
            return true;
        }, false);
    }

    /** If the handle is closed this returns {@code ifClosed}, or throws if that is null. */
    <T> T callOr(LongFunction<T> call, T ifClosed) {
        long stamp = closing ? 0 : calls.tryReadLock();
        if (stamp == 0) {
            if (ifClosed == null) {
                throw closed();
            }
            return ifClosed;
        }
        try {
            return call.apply(pointer);
        } finally {
            calls.unlockRead(stamp);
        }
    }

    // These two enter a gate and then read `closing`. close() sets that and then reads the gates,
    // so one side sees the other.

    /** Returns the permit, or 0 if refused. */
    long tryAcquire(byte[] site) {
        Gate gate = site.length <= Native.GATE_ROOM ? Gate.enter() : null;
        if (gate == null) {
            return call(dl -> Native.tryAcquire(dl, site));
        }
        try {
            if (closing) {
                throw closed();
            }
            gate.room.put(0, site);
            long permit = Native.tryAcquireAtGate(pointer, gate.number, site.length);
            gate.leave();
            return permit;
        } catch (Throwable failure) {
            gate.held = 0;
            throw failure;
        }
    }

    boolean release(long permit) {
        Gate gate = Gate.enter();
        if (gate == null) {
            return callOr(dl -> Native.release(dl, permit), false);
        }
        try {
            boolean wasHeld = !closing && Native.release(pointer, permit);
            gate.leave();
            return wasHeld;
        } catch (Throwable failure) {
            gate.held = 0;
            throw failure;
        }
    }

    boolean isClosed() {
        return closing;
    }

    /** Returns once the member has left the table, whichever thread did the work. */
    void close() {
        closers.lock();
        try {
            if (!closing) {
                // This ends every request, which brings the poller out of its native call. It
                // comes first so that whoever sees `closing` knows that no submit can succeed.
                Native.shutdown(pointer);
                closing = true;
                calls.writeLock();
                Gate.drainAll();
                Native.close(pointer);
            }
        } finally {
            closers.unlock();
        }
    }

    /** Logs the rules that probably do not mean what was typed. The origin may be null. */
    void warnOfRules(byte[] text, byte[] origin) {
        byte[] warnings = call(dl -> Native.ruleWarnings(dl, text, origin));
        if (warnings != null) {
            Text.decode(warnings).lines().forEach(
                    line -> System.getLogger("domlock").log(System.Logger.Level.WARNING, line));
        }
    }
}
