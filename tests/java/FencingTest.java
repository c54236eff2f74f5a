// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.DomainLock;
import domlock.DomlockException;
import domlock.LockRequest;
import domlock.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class FencingTest extends Fixture {
    private static final LockRequest LEAD = LockRequest.of(Target.raw("leader")).withToken();
    private static final byte[] OLD = {'o'};
    private static final byte[] NEW = {'n'};

    @Test
    void onlyARequestThatAsksGetsAToken() throws Exception {
        assertEquals(OptionalLong.empty(), tokenOf(ours.lockDomain(SITE)));
        assertEquals(OptionalLong.empty(), tokenOf(ours.lock(LockRequest.of(TARGET))));
        assertTrue(tokenOf(ours.lock(LEAD.withExpiry(HOUR).withWaitForRoom())).isPresent());
    }

    @Test
    void tokensRiseAcrossProcessesAndAfterAKill() throws Exception {
        var tokens = new ArrayList<Long>();
        DomainLock first = ours.lock(LEAD);
        Child second = startLeader("leader");
        tokens.add(tokenOf(first).orElseThrow());
        tokens.add(second.token());

        var third = ours.lockAsync(LEAD);
        assertFalse(third.isDone());
        second.kill();
        tokens.add(tokenOf(third.get()).orElseThrow());

        Child fourth = startLeader("leader");
        tokens.add(fourth.token());
        fourth.kill();
        tokens.add(tokenOf(ours.lock(LEAD)).orElseThrow());
        assertEquals(tokens.stream().sorted().distinct().toList(), tokens);
    }

    @Test
    void aHeldLockWritesValues() throws Exception {
        DomainLock lead = ours.lock(LEAD);
        long version = lead.setValue("page", OLD);
        assertEquals(OptionalLong.empty(), lead.compareAndSetValue("page", 0, NEW));
        assertTrue(lead.compareAndSetValue("page", version, NEW).orElseThrow() > version);
        lead.setValue("gone", OLD);
        assertTrue(lead.deleteValue("gone"));
        assertFalse(lead.deleteValue("gone"));
        lead.setEphemeralValue("address", OLD);
        assertTrue(rival.getValue("address").isPresent());
        ours.close();
        assertEquals(Optional.empty(), rival.getValue("address"));
        assertEquals("n", rival.getValue("page").orElseThrow().text());
    }

    @Test
    void anExpiredOrClosedLockWritesNothing() throws Exception {
        DomainLock expired = ours.lock(LEAD.withExpiry(MOMENT));
        DomainLock closed = rival.lock(LEAD);
        long version = closed.setValue("page", NEW);
        closed.close();
        for (DomainLock lock : List.of(expired, closed)) {
            var stale = DomlockException.Kind.STALE;
            assertKind(stale, () -> lock.setValue("page", OLD));
            assertKind(stale, () -> lock.setEphemeralValue("page", OLD));
            assertKind(stale, () -> lock.compareAndSetValue("page", version, OLD));
            assertKind(stale, () -> lock.deleteValue("page"));
        }
        assertEquals(version, rival.getValue("page").orElseThrow().version());
    }

    /** Closes the lock, whose token outlasts it. */
    private static OptionalLong tokenOf(DomainLock lock) {
        lock.close();
        return lock.token();
    }
}
