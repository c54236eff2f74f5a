// SPDX-License-Identifier: MIT

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.Description;
import domlock.DomainLock;
import domlock.KeyStatus;
import domlock.LockRequest;
import domlock.Quota;
import domlock.Refusal;
import domlock.RefusedException;
import domlock.Target;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ScopeTest extends Fixture {
    private static final String IP = "192.0.2.7";
    private static final Target API = Target.site("https://API.example.com/v1").at(IP);
    private static final Target HOST = Target.host("api.example.com");
    private static final String LAYERS = """
            * limit=9
            host:api.example.com rate=20/1h
            ip:* limit=4
            total:* limit=500
            """;

    @Test
    void needsListsEveryKeyOfATarget() {
        ours.loadRules(LAYERS);
        List<Description> needs = ours.needs(API);
        assertEquals(List.of(TARGET, HOST, Target.address(IP), Target.total()),
                needs.stream().map(Description::key).toList());
        assertEquals(List.of(9, Integer.MAX_VALUE, 4, 500),
                needs.stream().map(Description::limit).toList());
        assertEquals(List.of(true, false, true, true),
                needs.stream().map(Description::hasLimit).toList());
        assertEquals(List.of(new Quota(20, HOUR, 0)), needs.get(1).rate());
        assertEquals(List.of(ours.describe(TARGET), ours.describe(Target.total())),
                ours.needs(TARGET));
        assertEquals(List.of(ours.describe(Target.raw("db"))), ours.needs(Target.raw("db")));
    }

    @Test
    void statusShowsScopesOnlyWhenAsked() throws Exception {
        ours.loadRules(LAYERS);
        DomainLock lock = ours.lock(LockRequest.of(API));
        assertEquals(List.of(TARGET), rival.status().stream().map(KeyStatus::key).toList());
        assertEquals(Set.of(TARGET, HOST, Target.address(IP), Target.total()),
                rival.statusWithScopes().stream().map(KeyStatus::key).collect(toSet()));
        KeyStatus host = rival.status(HOST);
        assertFalse(host.hasLimit());
        assertEquals(Integer.MAX_VALUE, host.limit());
        assertEquals(List.of(new Quota(20, HOUR, 1)), host.rate());
        assertTrue(rival.status(Target.total()).hasLimit());
        lock.close();
    }

    @Test
    void aRefusalNamesTheScope() throws Exception {
        ours.loadRules(LAYERS);
        LockRequest request = LockRequest.allOf(List.of(Target.raw("db"), API));
        for (Target key : List.of(HOST, Target.address(IP), Target.total())) {
            rival.pause(key, HOUR);
            for (Duration timeout : List.of(Duration.ZERO, MOMENT)) {
                Refusal refusal = assertRefused(request.withTimeout(timeout)).refusal();
                assertEquals(API, refusal.target());
                assertEquals(key.scope().orElseThrow(), refusal.scope().orElseThrow());
                assertEquals(Refusal.Reason.PAUSED, refusal.reason());
            }
            rival.resume(key);
        }
    }

    @Test
    void aPlainLockObeysTheTotal() throws Exception {
        ours.setRule("total:* limit=1");
        DomainLock held = rival.lockDomain("example.org");
        assertEquals(Optional.empty(), ours.tryLockDomain(SITE));
        assertEquals(Optional.of(Target.Scope.TOTAL), ours.peek(TARGET).orElseThrow().scope());
        held.close();
    }

    @Test
    void eachTargetHasItsOwnAddress() throws Exception {
        ours.setRule("ip:* limit=1");
        DomainLock held = rival.lock(LockRequest.of(Target.site("example.org").at(IP)));
        RefusedException refused =
                assertRefused(LockRequest.of(TARGET.at(IP)).withTimeout(Duration.ZERO));
        assertEquals("the address of example.com at 192.0.2.7 is busy", refused.getMessage());
        var mirrors = LockRequest.anyOf(List.of(TARGET.at(IP), TARGET.at("2001:DB8::7")));
        try (DomainLock lock = ours.lock(mirrors)) {
            assertEquals(Optional.of("2001:DB8::7"), lock.target().reachedAt());
            assertTrue(rival.peek(Target.address("2001:db8:0::7")).isPresent());
        }
        held.close();
    }

    @Test
    void aWaiterKeepsItsAddress() throws Exception {
        ours.setRule("ip:* limit=1");
        DomainLock held = rival.lock(LockRequest.of(Target.address(IP)));
        var future = ours.lockAsync(LockRequest.of(API));
        assertFalse(future.isDone());
        held.close();
        DomainLock lock = future.get();
        assertEquals("ours", rival.status(Target.address(IP)).holders().get(0).label());
        lock.close();
    }

    @Test
    void badAddressesAndUncoveredScopesAreRefusedAndTakeNothing() {
        for (String bad : List.of("", "example.com", "192.0.2.7:80", "192.0.2.0/24")) {
            assertContains("not an IP address",
                    assertInvalid(() -> ours.lock(LockRequest.of(TARGET.at(bad)))));
            assertInvalid(() -> ours.needs(TARGET.at(bad)));
        }
        assertContains("NUL", assertInvalid(() -> TARGET.at(IP + "\0")));
        assertContains("only a site", assertInvalid(() -> Target.raw("db").at(IP)));
        assertContains("only a site", assertInvalid(() -> HOST.at(IP)));
        assertContains("Target.address", assertInvalid(() -> ours.peek(API)));
        assertInvalid(() -> ours.lock(LockRequest.of(Target.total())));
        assertInvalid(() -> ours.shard(HOST, List.of("node")));
        assertEquals(List.of(), rival.statusWithScopes());
    }

    @Test
    void scopesAndAddressesTellTargetsApart() {
        assertNotEquals(TARGET, Target.host(SITE));
        assertNotEquals(TARGET, TARGET.at(IP));
        assertEquals(Optional.empty(), API.scope());
        assertEquals(Optional.empty(), TARGET.reachedAt());
        assertEquals("host:http://a.com/", Target.host("http://u:secret@a.com/").toString());
        assertEquals("ip:" + IP, Target.address(IP).toString());
        assertEquals("total:*", Target.total().toString());
        assertEquals("example.com at \\x1b[2J", TARGET.at("\u001b[2J").toString());
    }
}
