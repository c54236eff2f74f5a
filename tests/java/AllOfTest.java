// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.DomainCoordinator;
import domlock.DomainLock;
import domlock.DomlockException;
import domlock.LockRequest;
import domlock.Refusal;
import domlock.Target;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AllOfTest extends Fixture {
    private static final Target DB = Target.raw("db");
    private static final LockRequest BOTH = LockRequest.allOf(List.of(TARGET, DB));

    @Test
    void oneLockHoldsEightTargetsAndGivesAllBack() throws Exception {
        List<Target> eight = rawKeys(8);
        try (DomainLock lock = ours.lock(LockRequest.allOf(eight))) {
            assertEquals(eight, lock.targets());
            assertTrue(eight.stream().allMatch(target -> rival.peek(target).isPresent()));
        }
        assertEquals(List.of(), rival.status());
    }

    @Test
    void otherLocksHaveOneTarget() throws Exception {
        DomainLock plain = rival.lockDomain(SITE);
        assertEquals(List.of(TARGET), plain.targets());
        try (DomainLock any = ours.lock(LockRequest.anyOf(List.of(TARGET, DB)))) {
            assertEquals(List.of(DB), any.targets());
        }
        plain.close();
    }

    @Test
    void aTryOrATimeoutNamesTheTargetThatRefusedAndTakesNothing() throws Exception {
        DomainLock held = rival.lock(LockRequest.of(DB));
        for (Duration timeout : List.of(Duration.ZERO, MOMENT)) {
            Refusal refusal = assertRefused(BOTH.withTimeout(timeout)).refusal();
            assertSame(DB, refusal.target());
            assertEquals(Refusal.Reason.BUSY, refusal.reason());
            assertEquals(Optional.empty(), refusal.scope());
            assertEquals(Optional.empty(), refusal.window());
            assertEquals(List.of(), holders());
        }
        held.close();
    }

    @Test
    void aFutureHoldsNothingUntilAllAreFree() throws Exception {
        DomainLock held = rival.lock(LockRequest.of(DB));
        var future = ours.lockAsync(BOTH);
        assertFalse(future.isDone());
        assertEquals(List.of(), holders());
        held.close();
        try (DomainLock lock = future.get()) {
            assertEquals(List.of(TARGET, DB), lock.targets());
            assertEquals(List.of("ours"), holders());
            assertTrue(rival.peek(DB).isPresent());
        }
    }

    @Test
    void cancellingOrInterruptingLeavesEveryLine() throws Exception {
        DomainLock held = rival.lockDomain(SITE);
        var waiter = inLine(() -> ours.lock(BOTH));
        waiter.thread.interrupt();
        assertFails(InterruptedException.class, waiter);
        assertTrue(ours.lockAsync(BOTH).cancel(false));
        held.close();
        assertEquals(List.of(), rival.status());
    }

    @Test
    void anExpiryFreesAllAndARenewalMovesAll() throws Exception {
        DomainLock lost = rival.lock(BOTH.withExpiry(MOMENT));
        try (DomainLock next = ours.lock(BOTH.withExpiry(Duration.ofMinutes(5)))) {
            assertKind(DomlockException.Kind.STALE, lost::close);
            next.renew(HOUR);
            for (Target target : next.targets()) {
                assertAboutAnHour(rival.status(target).holders().get(0).timeLeft().orElseThrow());
            }
        }
    }

    @Test
    void theFirstTargetIsTheOneThatIsPaused() throws Exception {
        // The library's result then points at DB, whose previous holder did not release it.
        DomainLock lost = rival.lock(LockRequest.of(DB).withExpiry(MOMENT));
        DomainLock lock = ours.lock(BOTH);
        assertFalse(lost.release());
        assertSame(TARGET, lock.target());
        lock.releaseAndPause(HOUR);
        assertEquals(Refusal.Reason.PAUSED, rival.peek(TARGET).orElseThrow().reason());
        assertEquals(Optional.empty(), rival.peek(DB));
    }

    @Test
    void oppositeOrdersNeitherDeadlockNorOverlap() throws Exception {
        var inside = new AtomicInteger();
        var backwards = LockRequest.allOf(List.of(DB, TARGET));
        var other = new Job<>(() -> mostInside(rival, backwards, inside));
        assertEquals(1, mostInside(ours, BOTH, inside));
        assertEquals(1, other.get());
    }

    @Test
    void aKilledProcessGivesAllBack() throws Exception {
        Child holder = startLeader("db", "queue");
        holder.token();
        var future = ours.lockAsync(LockRequest.allOf(List.of(Target.raw("queue"), DB)));
        assertFalse(future.isDone());
        holder.kill();
        assertTrue(future.get().release());
    }

    @Test
    void noneTooManyOrABadOneIsRefusedAndTakesNothing() {
        assertInvalid(() -> ours.lock(LockRequest.allOf(List.of())));
        assertContains("at most 8", assertInvalid(() -> ours.lock(LockRequest.allOf(rawKeys(9)))));
        LockRequest bad = LockRequest.allOf(List.of(TARGET, Target.raw("")));
        assertContains("target 1",
                assertFails(IllegalArgumentException.class, ours.lockAsync(bad)).getMessage());
        assertEquals(List.of(), rival.status());
    }

    private static List<Target> rawKeys(int count) {
        return IntStream.range(0, count).mapToObj(i -> Target.raw("key" + i)).toList();
    }

    private static int mostInside(DomainCoordinator member, LockRequest request,
            AtomicInteger inside) throws Exception {
        int most = 0;
        for (int round = 0; round < 300; round++) {
            DomainLock lock = member.lock(request);
            most = Math.max(most, inside.incrementAndGet());
            jitter();
            inside.decrementAndGet();
            lock.close();
        }
        return most;
    }
}
