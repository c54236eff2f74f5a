// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.DomainCoordinator;
import domlock.DomainLock;
import domlock.DomlockException;
import domlock.LockRequest;
import domlock.Refusal;
import domlock.RefusedException;
import domlock.TableOptions;
import domlock.Target;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PacingTest extends Fixture {
    /** Asks in each of the three ways, which must agree. */
    private Refusal refusal(Refusal.Reason expected) {
        for (Duration timeout : List.of(Duration.ZERO, MOMENT)) {
            var request = LockRequest.of(TARGET).withTimeout(timeout);
            Refusal told = assertThrows(RefusedException.class, () -> ours.lock(request)).refusal();
            assertEquals(expected, told.reason());
            assertEquals(TARGET, told.target());
            if (expected == Refusal.Reason.PAUSED || expected == Refusal.Reason.RESTING) {
                assertAboutAnHour(told.retryAfter().orElseThrow());
            }
        }
        Refusal seen = ours.peek(TARGET).orElseThrow();
        assertEquals(expected, seen.reason());
        return seen;
    }

    @Test
    void aBusyKeyHasNoRetryTime() throws Exception {
        DomainLock held = rival.lockDomain(SITE);
        assertEquals(Optional.empty(), refusal(Refusal.Reason.BUSY).retryAfter());
        held.close();
    }

    @Test
    void aRestingKeyTellsWhenToRetry() throws Exception {
        rival.setRule("example.com gap=1h");
        rival.lockDomain(SITE).close();
        assertAboutAnHour(refusal(Refusal.Reason.RESTING).retryAfter().orElseThrow());
        assertAboutAnHour(ours.status(TARGET).restLeft());
    }

    @Test
    void aBlockedKeySaysSo() {
        rival.setRule("example.com limit=0");
        refusal(Refusal.Reason.BLOCKED);
        var once = LockRequest.of(TARGET).withTimeout(Duration.ZERO);
        assertEquals("example.com is blocked",
                assertThrows(RefusedException.class, () -> ours.lock(once)).getMessage());
    }

    @Test
    void aPauseHoldsEveryoneOffUntilItIsEnded() throws Exception {
        rival.pause(Target.site("https://www.example.com/"), HOUR);
        assertAboutAnHour(refusal(Refusal.Reason.PAUSED).retryAfter().orElseThrow());
        var waiter = inLine(() -> ours.lockDomain(SITE));
        rival.resume(TARGET);
        assertTrue(waiter.get().isHeld());
    }

    @Test
    void releasingWithAPauseLetsNobodyIn() throws Exception {
        try (DomainLock lock = rival.lockDomain(SITE)) {
            lock.releaseAndPause(HOUR);
        }
        assertEquals(List.of(), holders());
        refusal(Refusal.Reason.PAUSED);
        assertAboutAnHour(ours.status(TARGET).pauseLeft());
    }

    @Test
    void aPauseThatIsRefusedKeepsTheLock() throws Exception {
        DomainLock lock = ours.lockDomain(SITE);
        assertInvalid(() -> lock.releaseAndPause(HOUR.negated()));
        assertTrue(lock.release());
    }

    @Test
    void aPauseThatFindsNoRoomStillReleases() throws Exception {
        TableOptions options = options("small").maxKeys(2).rules(SITE + " group=old");
        try (var small = DomainCoordinator.open(options);
                DomainLock lock = small.lockDomain(SITE)) {
            assertKind(DomlockException.Kind.NO_ROOM, () -> {
                for (int i = 0; i < 100; i++) {
                    small.pause(Target.site(i + ".example"), HOUR);
                }
            });
            small.removeRule(SITE);
            assertKind(DomlockException.Kind.NO_ROOM, () -> lock.releaseAndPause(HOUR));
        }
    }

    @Test
    void aLearntDelaySpacesGrants() throws Exception {
        rival.learnDelay(TARGET, HOUR, Duration.ofDays(1));
        rival.tryLockDomain(SITE).ifPresent(DomainLock::close);
        refusal(Refusal.Reason.RESTING);
    }

    @Test
    void retryAfterReadsSecondsAndDates() {
        assertEquals(Duration.ofSeconds(120), DomainCoordinator.retryAfter("120", MOMENT, HOUR));
        assertEquals(HOUR, DomainCoordinator.retryAfter("86400", MOMENT, HOUR));
        assertEquals(Duration.ZERO, DomainCoordinator.retryAfter("9", HOUR, Duration.ofNanos(-1)));
        assertEquals(Duration.ZERO,
                DomainCoordinator.retryAfter("Sun, 06 Nov 1994 08:49:37 GMT", MOMENT, HOUR));
        assertEquals(HOUR,
                DomainCoordinator.retryAfter("Fri, 31 Dec 2100 23:59:59 GMT", MOMENT, HOUR));
    }

    @Test
    void aSenselessRetryAfterGivesTheFallback() {
        for (String header : Arrays.asList(null, "", "soon", "5\0", "\ud800")) {
            assertEquals(MOMENT, DomainCoordinator.retryAfter(header, MOMENT, HOUR));
        }
    }
}
