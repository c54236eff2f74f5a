// SPDX-License-Identifier: MIT
package domlock;

import java.lang.ref.Cleaner;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Has a {@link Cleaner} release the locks that are dropped unclosed.
 *
 * <p>Registering with a Cleaner takes a process-wide monitor and costs about as much as the acquire
 * itself. So a new lock is only put in a slot, which keeps it reachable, and is registered if it is
 * still open when it leaves: pushed out by a newer lock, or after the next garbage collection. A
 * leak is thus found at most one collection later than otherwise.
 *
 * <p>Nothing is ever unregistered, and racing with a close is harmless, because releasing a permit
 * twice does nothing.
 */
final class LeakWatch {
    private static final int SLOTS = 256;
    private static final Cleaner CLEANER = Cleaner.create();

    private final Handle handle;
    private final AtomicReferenceArray<DomainLock> newest = new AtomicReferenceArray<>(SLOTS);

    LeakWatch(Handle handle) {
        this.handle = handle;
        sweepAfterNextCollection();
    }

    /** Returns the lock for a permit that was just granted. */
    DomainLock track(long permit, Target target, Grant grant) {
        var lock = new DomainLock(handle, permit, target, grant);
        register(newest.getAndSet(Thread.currentThread().hashCode() & (SLOTS - 1), lock));
        return lock;
    }

    private void sweepAfterNextCollection() {
        CLEANER.register(new Object(), () -> {
            if (!handle.isClosed()) {
                sweepAfterNextCollection();
                for (int slot = 0; slot < SLOTS; slot++) {
                    register(newest.getAndSet(slot, null));
                }
            }
        });
    }

    private void register(DomainLock lock) {
        if (lock != null && !lock.isReleased()) {
            long permit = lock.permit;
            Target target = lock.target();
            CLEANER.register(lock, () -> reclaim(permit, target));
        }
    }

    private void reclaim(long permit, Target target) {
        if (handle.release(permit)) {
            System.getLogger("domlock").log(System.Logger.Level.WARNING,
                    "released a lock on " + target + " that was garbage-collected unclosed");
        }
    }
}
