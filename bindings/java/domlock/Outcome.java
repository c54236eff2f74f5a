// SPDX-License-Identifier: MIT
package domlock;

import java.util.List;

/** How a request ended. Exactly one part is not null. */
record Outcome(DomainLock lock, Refusal refusal, RuntimeException failure) {
    /** Reads a result that has no failure. */
    static Outcome of(long[] result, LockRequest request, LeakWatch leaks) {
        Target target = request.targets.get((int) result[Native.RESULT_INDEX]);
        long permit = result[Native.RESULT_PERMIT];
        if (permit == 0) {
            return new Outcome(null, Refusal.of(target, result), null);
        }
        List<Target> held = request.has(Native.ALL) ? request.targets : List.of(target);
        var grant = new Grant(held, result[Native.RESULT_TOKEN]);
        return new Outcome(leaks.track(permit, held.get(0), grant), null, null);
    }

    static Outcome failed(RuntimeException failure) {
        return new Outcome(null, null, failure);
    }

    /** Returns the lock, or null after a refusal. */
    DomainLock lockOrNull() {
        if (failure != null) {
            // It was made on the poller, whose stack tells the caller nothing.
            failure.fillInStackTrace();
            throw failure;
        }
        return lock;
    }

    /** For an outcome that nobody wants any more. */
    void discard() {
        if (lock != null) {
            lock.release();
        }
    }
}
