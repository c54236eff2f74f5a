// SPDX-License-Identifier: MIT
package domlock;

import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;

/**
 * The native pointer, and the only way to it. domlock_close() must not overlap any other call, so
 * calls share a read lock and the close takes the write lock for good. Users' code runs outside.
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

    /** Returns 0 if the handle is closed, else a stamp to unlock. */
    private long enter() {
        return closing ? 0 : calls.tryReadLock();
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
        long stamp = enter();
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

    // The uncontended lock and close are spelt out, to spare them a lambda and a box.

    long tryAcquire(Target target) {
        long stamp = enter();
        if (stamp == 0) {
            throw closed();
        }
        try {
            return Native.tryAcquire(pointer, target.data, target.data.length, target.code());
        } finally {
            calls.unlockRead(stamp);
        }
    }

    boolean release(long permit) {
        long stamp = enter();
        if (stamp == 0) {
            return false;
        }
        try {
            return Native.release(pointer, permit);
        } finally {
            calls.unlockRead(stamp);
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
