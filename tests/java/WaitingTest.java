// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.DomainCoordinator;
import domlock.DomainLock;
import domlock.DomlockException;
import domlock.LockRequest;
import domlock.Priority;
import domlock.Refusal;
import domlock.RefusedException;
import domlock.TableOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Turns, priorities and waiting for room. A priority is a head start of 4 s a step, so a request
 * passes another only if it arrives within that time. Where they can, the cases set HIGH against
 * LOW, which allows 8 s.
 */
class WaitingTest extends Fixture {
    private static final LockRequest PLAIN = LockRequest.of(TARGET);
    private static final LockRequest LOW = PLAIN.withPriority(Priority.LOW);
    private static final LockRequest HIGH = PLAIN.withPriority(Priority.HIGH);
    private static final LockRequest FOR_ROOM = PLAIN.withWaitForRoom();

    @Test
    void oneRequestBehindAnotherMembers300IsServedFirstOrSecond() throws Exception {
        DomainLock held = ours.lockDomain(SITE);
        var crowd = Stream.generate(() -> rival.lockDomainAsync(SITE)).limit(300).toList();
        var single = ours.lockDomainAsync(SITE);
        await(() -> waiting() == 301);
        crowd.get(0).thenAccept(DomainLock::close);
        held.close();
        CompletableFuture.anyOf(single, crowd.get(1)).get();
        assertEquals(List.of("ours"), holders());
    }

    @Test
    void aHighRequestPassesAnEarlierNormalOne() throws Exception {
        assertLaterGoesFirst(() -> rival.lockDomain(SITE), () -> ours.lock(HIGH));
    }

    @Test
    void prioritiesOrderOneMembersFuturesToo() throws Exception {
        assertLaterGoesFirst(() -> ours.lockAsync(LOW).get(), () -> ours.lockAsync(HIGH).get());
    }

    @Test
    void aRequestHasItsMembersPriority() throws Exception {
        try (var low = member(Priority.LOW); var high = member(Priority.HIGH)) {
            assertLaterGoesFirst(() -> low.lockDomain(SITE), () -> high.lockDomain(SITE));
        }
    }

    @Test
    void aRequestOverridesItsMembersPriority() throws Exception {
        try (var low = member(Priority.LOW); var high = member(Priority.HIGH)) {
            assertLaterGoesFirst(() -> high.lock(LOW), () -> low.lock(HIGH));
        }
    }

    @Test
    void normalIsAnOverrideLikeTheOthers() throws Exception {
        try (var high = member(Priority.HIGH)) {
            LockRequest normal = PLAIN.withPriority(Priority.NORMAL);
            assertLaterGoesFirst(() -> high.lock(normal), () -> high.lock(PLAIN));
        }
    }

    @Test
    void aPriorityOutlastsTheOptionsGivenAfterIt() throws Exception {
        LockRequest low = LOW.withTimeout(HOUR).withExpiry(HOUR).withWaitForRoom();
        LockRequest high = HIGH.withTimeout(HOUR).withExpiry(HOUR).withWaitForRoom();
        assertLaterGoesFirst(() -> rival.lock(low), () -> ours.lock(high));
    }

    @Test
    void aNullPriorityIsRefused() {
        assertThrows(NullPointerException.class, () -> PLAIN.withPriority(null));
        assertThrows(NullPointerException.class, () -> new TableOptions().priority(null));
    }

    @Test
    void aRequestThatWillNotWaitForRoomFailsAtOnce() throws Exception {
        try (var cramped = cramped()) {
            DomainLock held = cramped.lockDomain("example.org");
            for (LockRequest request : List.of(PLAIN, FOR_ROOM.withTimeout(Duration.ZERO))) {
                assertKind(DomlockException.Kind.NO_ROOM, () -> cramped.lock(request));
                assertEquals(DomlockException.Kind.NO_ROOM,
                        assertFails(DomlockException.class, cramped.lockAsync(request)).kind());
            }
            held.close();
        }
    }

    @Test
    void aWaitForRoomThatRunsOutSaysSo() throws Exception {
        try (var cramped = cramped()) {
            DomainLock held = cramped.lockDomain("example.org");
            var request = FOR_ROOM.withTimeout(MOMENT).withExpiry(HOUR).withPriority(Priority.LOW);
            var refused = assertThrows(RefusedException.class, () -> cramped.lock(request));
            assertEquals(Refusal.Reason.FULL, refused.refusal().reason());
            assertContains("no room", refused.getMessage());
            held.close();
        }
    }

    @Test
    void aRequestThatWaitsForRoomGetsIt() throws Exception {
        try (var cramped = cramped(); var other = cramped()) {
            DomainLock held = other.lockDomain("example.org");
            var future = cramped.lockAsync(FOR_ROOM);
            assertFalse(future.isDone());
            held.close();
            assertSame(TARGET, future.get().target());
            assertTrue(future.get().release());
        }
    }

    private DomainCoordinator member(Priority priority) {
        return DomainCoordinator.open(options("table").priority(priority));
    }

    /** Joins a table that has room for one permit. */
    private DomainCoordinator cramped() {
        return DomainCoordinator.open(options("cramped").maxLeases(1));
    }

    /** Puts two calls in line for SITE, and checks the order in which they are served. */
    private void assertLaterGoesFirst(Callable<DomainLock> earlier, Callable<DomainLock> later)
            throws Exception {
        DomainLock held = ours.lockDomain(SITE);
        Job<DomainLock> passed = inLine(earlier);
        Job<DomainLock> passing = inLine(later);
        held.close();
        await(() -> passed.isDone() || passing.isDone());
        assertFalse(passed.isDone(), "the earlier call was served first");
        passing.get().close();
        passed.get().close();
    }
}
