// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.DomainLock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** The quick way into native code, which threads share by their hash codes. */
class GateTest extends Fixture {
    @Test
    void threadsOfOneGateEachLockTheSiteThatTheyNamed() throws Exception {
        List<FutureTask<Void>> tasks = new ArrayList<>();
        for (String site : List.of("a.com", "bb.org", "ccc.net", "dddd.edu")) {
            var task = new FutureTask<Void>(() -> lockOftenAndAlone(site), null);
            tasks.add(task);
            new Thread(task) {
                @Override
                public int hashCode() {
                    return 0;
                }

                @Override
                public boolean equals(Object other) {
                    return this == other;
                }
            }.start();
        }
        for (FutureTask<Void> task : tasks) {
            task.get();
        }
        assertEquals(List.of(), rival.status());
    }

    private void lockOftenAndAlone(String site) {
        for (int round = 0; round < 100_000; round++) {
            DomainLock lock = ours.tryLockDomain(site).orElseThrow();
            assertTrue(ours.tryLockDomain(site).isEmpty());
            assertTrue(lock.release());
        }
    }

    @Test
    void aStackOverflowInATryDoesNotHoldUpTheClose() throws Exception {
        DomainLock held = rival.lockDomain(SITE);
        assertTrue(ours.tryLockDomain(SITE).isEmpty());
        assertTrue(tryWithTheLeastStack());
        ours.close();
        assertTrue(held.release());
    }

    /** Overflows the stack, and then tries at each depth on the way out until there is room. */
    private boolean tryWithTheLeastStack() {
        try {
            return tryWithTheLeastStack();
        } catch (StackOverflowError full) {
            return ours.tryLockDomain(SITE).isEmpty();
        }
    }
}
