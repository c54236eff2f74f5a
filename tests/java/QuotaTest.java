// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.DomainLock;
import domlock.LockRequest;
import domlock.Quota;
import domlock.Refusal;
import domlock.RefusedException;
import domlock.Target;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QuotaTest extends Fixture {
    private static final Duration DAY = Duration.ofDays(1);
    private static final Target LLM = Target.raw("llm");
    private static final LockRequest REQUEST = LockRequest.of(TARGET);

    @BeforeEach
    void setQuotas() {
        ours.setRule("example.com rate=100/1d,10/1h");
        ours.setRule("raw:llm rate=1000000000/1h");
    }

    @Test
    void aDescriptionHasTheRate() {
        assertEquals(List.of(new Quota(10, HOUR, 0), new Quota(100, DAY, 0)),
                ours.describe(TARGET).rate());
        assertEquals(List.of(new Quota(1_000_000_000, HOUR, 0)), ours.describe(LLM).rate());
        assertEquals(List.of(), ours.describe(Target.site("example.org")).rate());
    }

    @Test
    void aKeyThatIsUsedAgainBringsNoOldRateWithIt() {
        Target key = ours.describe(LLM).key();
        assertEquals(LLM, key);
        ours.removeRule("raw:llm");
        assertEquals(List.of(), ours.describe(key).rate());
    }

    @Test
    void statusShowsWhatEachWindowHasUsed() throws Exception {
        ours.lockDomain(SITE).close();
        ours.lock(REQUEST.withCost(3).withExpiry(HOUR).withToken()).close();
        List<Quota> rate = List.of(new Quota(10, HOUR, 4), new Quota(100, DAY, 4));
        assertEquals(rate, rival.status(TARGET).rate());
        assertEquals(rate, rival.status().get(0).rate());
    }

    @Test
    void aRefusalSaysWhichWindowAndWhenEnoughIsFree() throws Exception {
        ours.lock(REQUEST.withCost(8)).close();
        for (Duration timeout : List.of(Duration.ZERO, MOMENT)) {
            RefusedException refused = assertRefused(REQUEST.withCost(3).withTimeout(timeout));
            Refusal refusal = refused.refusal();
            assertEquals(Refusal.Reason.RESTING, refusal.reason());
            assertEquals(Optional.of(HOUR), refusal.window());
            // A cost counts for up to 13/12 of the window.
            long minutes = refusal.retryAfter().orElseThrow().toMinutes();
            assertTrue(minutes >= 55 && minutes <= 65, refusal::toString);
            assertContains("quota per 3600000 ms", refused.getMessage());
        }
        ours.lock(REQUEST.withCost(2)).close();
        assertEquals(Optional.of(HOUR), ours.peek(TARGET).orElseThrow().window());
    }

    @Test
    void aRequestThatWaitedPaysItsCost() throws Exception {
        DomainLock held = rival.lockDomain(SITE);
        var future = ours.lockAsync(REQUEST.withCost(5));
        held.close();
        future.get().close();
        assertEquals(6, used(TARGET));
    }

    @Test
    void aChargeMayOverdrawAndOutlastsTheLock() throws Exception {
        DomainLock lock = ours.lockDomain(SITE);
        lock.charge(0);
        lock.charge(4);
        lock.close();
        lock.charge(20);
        assertEquals(25, used(TARGET));
        assertFalse(rival.isLockableHint(SITE));
    }

    @Test
    void aChargeGoesToAllThatWasGrantedAndNoMore() throws Exception {
        ours.setRule("ip:* rate=50/1h");
        List<Target> targets = List.of(TARGET.at("192.0.2.7"), LLM);
        try (DomainLock all = ours.lock(LockRequest.allOf(targets).withCost(2))) {
            all.charge(3);
        }
        ours.pause(TARGET, HOUR);
        try (DomainLock any = ours.lock(LockRequest.anyOf(targets))) {
            any.charge(100);
        }
        assertEquals(5, used(TARGET));
        assertEquals(5, used(Target.address("192.0.2.7")));
        assertEquals(106, used(LLM));
    }

    @Test
    void whatAKilledProcessUsedStillCounts() throws Exception {
        Child holder = startLeader("llm");
        holder.token();
        holder.kill();
        ours.lock(LockRequest.of(LLM).withCost(2)).close();
        assertEquals(3, used(LLM));
    }

    @Test
    void badCostsAreRefusedAndCountNothing() throws Exception {
        assertInvalid(() -> REQUEST.withCost(0));
        assertInvalid(() -> REQUEST.withCost(-1));
        assertContains("11", assertInvalid(() -> ours.lock(REQUEST.withCost(11))));
        assertInvalid(() -> ours.lock(REQUEST.withCost((1L << 32) + 1)));
        try (DomainLock lock = ours.lockDomain(SITE)) {
            assertContains("negative", assertInvalid(() -> lock.charge(-1)));
            assertContains("at most", assertInvalid(() -> lock.charge((1L << 32) + 1)));
        }
        assertEquals(1, used(TARGET));
    }

    @Test
    void aWaiterWhoseCostNoLongerFitsIsToldWhy() throws Exception {
        ours.lock(REQUEST.withCost(8)).close();
        var waiter = inLine(() -> ours.lock(REQUEST.withCost(7)));
        rival.setRule("example.com rate=5/1h");
        assertContains("cost", assertFails(IllegalArgumentException.class, waiter).getMessage());
    }

    private long used(Target target) {
        return rival.status(target).rate().get(0).used();
    }
}
