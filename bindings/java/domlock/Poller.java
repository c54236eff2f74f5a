// SPDX-License-Identifier: MIT
package domlock;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Submits requests, and runs the one thread that collects their results.
 *
 * <p>The library gives every accepted request exactly one result, also after a cancel or a
 * shutdown. The thread goes into native code only while it is owed one, so it always comes back
 * out, and needs no other way to be woken.
 */
final class Poller {
    private record Pending(LockRequest request, Consumer<Outcome> receiver) {}

    private final Handle handle;
    private final LeakWatch leaks;
    private final Thread thread = daemon("domlock-poller", this::run);
    private final Semaphore owed = new Semaphore(0);

    /** By an id of our own, because a result can arrive before submit has returned its ticket. */
    private final Map<Long, Pending> pending = new ConcurrentHashMap<>();
    private final AtomicLong ids = new AtomicLong();

    Poller(Handle handle, LeakWatch leaks) {
        this.handle = handle;
        this.leaks = leaks;
    }

    static Thread daemon(String name, Runnable task) {
        var thread = new Thread(null, task, name, 0, /* inheritThreadLocals= */ false);
        thread.setDaemon(true);
        return thread;
    }

    void start() {
        thread.start();
    }

    /** Call this after closing the handle. */
    void stop() {
        thread.interrupt();
    }

    /**
     * Returns the request's ticket. The receiver is then called exactly once, on the poller's
     * thread, and must neither block nor run a user's code.
     */
    long submit(LockRequest request, Consumer<Outcome> receiver) {
        Long id = ids.incrementAndGet();
        pending.put(id, new Pending(request, receiver));
        try {
            long ticket = handle.call(dl -> Native.submit(dl, request.packed,
                    request.targets.size(), request.flags, request.ttlNanos, request.priority,
                    request.cost, request.timeoutNanos, id));
            owed.release();
            return ticket;
        } catch (RuntimeException e) {
            pending.remove(id);
            throw e;
        }
    }

    /** Hurries the request's outcome, which may still be a lock. */
    void cancel(long ticket) {
        handle.runIfOpen(dl -> Native.cancel(dl, ticket));
    }

    private void run() {
        try {
            long[] result = new long[Native.RESULT_LENGTH];
            while (!handle.isClosed()) {
                awaitDebt();
                var failure = new RuntimeException[1];
                if (handle.runIfOpen(dl -> failure[0] = Native.awaitResult(dl, result))) {
                    deliver(result, failure[0]);
                }
            }
        } finally {
            // If an Error brought us here, nobody may be left waiting on a thread that is gone.
            // Closing instead would take permits from threads that are still using them.
            handle.runIfOpen(Native::shutdown);
            pending.values().forEach(left -> left.receiver.accept(Outcome.failed(Handle.closed())));
        }
    }

    /** Returns when a result is owed or the handle is closed. */
    private void awaitDebt() {
        while (!handle.isClosed()) {
            try {
                owed.acquire();
                return;
            } catch (InterruptedException e) {
                // It may be a stranger's, such as ThreadGroup.interrupt(); the loop finds out.
            }
        }
    }

    private void deliver(long[] result, RuntimeException failure) {
        Long id = result[Native.RESULT_ID];
        Pending ended = pending.get(id);
        ended.receiver.accept(failure == null ? Outcome.of(result, ended.request, leaks)
                                              : Outcome.failed(failure));
        pending.remove(id);
    }
}
