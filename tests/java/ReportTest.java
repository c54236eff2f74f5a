// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpServer;
import domlock.DomainCoordinator;
import domlock.DomainLock;
import domlock.Incident;
import domlock.KeyStatus;
import domlock.LabelCounts;
import domlock.LockRequest;
import domlock.Refusal;
import domlock.Target;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Telling the table what a site answered. The policy is the library's, and is tested there. */
class ReportTest extends Fixture {
    private static final Map<String, List<String>> WAIT = Map.of("Retry-After", List.of("3600"));
    private static final Target OTHER = Target.site("other.example");

    private void assertPaused(Target target) {
        Refusal refusal = rival.peek(target).orElseThrow();
        assertEquals(Refusal.Reason.PAUSED, refusal.reason());
        assertAboutAnHour(refusal.retryAfter().orElseThrow());
    }

    private void assertReady(Target target) {
        assertEquals(Optional.empty(), rival.peek(target));
    }

    @Test
    void oneProcessIsRefusedAndAnotherBacksOff() throws Exception {
        var requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            exchange.getResponseHeaders().putAll(WAIT);
            exchange.sendResponseHeaders(requests.incrementAndGet() == 1 ? 429 : 200, -1);
            exchange.close();
        });
        server.start();
        try {
            String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
            Target site = Target.site(url);
            Instant began = Instant.now();
            Child refused = start("Fetcher", url);
            assertEquals(0, refused.waitFor());
            Child patient = start("Fetcher", url);
            await(() -> ours.status(site).waiting() == 1);
            assertPaused(site);
            assertEquals(1, requests.get());

            Incident incident = ours.status(site).incident().orElseThrow();
            assertEquals(new Incident(incident.time(), OptionalInt.of(429),
                    OptionalLong.of(refused.pid()), "fetcher"), incident);
            assertEquals(0, Duration.between(began, incident.time()).toHours());

            ours.resume(site);
            assertEquals(0, patient.waitFor());
            assertEquals(new LabelCounts("fetcher", 2, 1, 0), ours.labels().get(0));
        } finally {
            server.stop(0);
        }
    }

    @Test
    void everyValueOfARepeatedHeaderIsRead() {
        ours.report(TARGET, 429, Map.of("retry-after", Arrays.asList("1", null, "3600", "2")));
        assertPaused(TARGET);
    }

    @Test
    void anOddHeaderNeitherBecomesAnotherNorHidesOne() {
        var headers = new LinkedHashMap<String, List<String>>();
        headers.put(null, List.of("Retry-After: 3600"));
        headers.put("", List.of("Retry-After: 3600"));
        headers.put("Via", null);
        for (String name : List.of("Server\nRetry-After", "\nRetry-After", "Retry-After\0x",
                     "Retry-After: 3600\nServer", "S\ud800")) {
            headers.put(name, List.of("3600"));
        }
        headers.put("Server", List.of("x\nRetry-After: 3600", "x\rRetry-After: 3600",
                "x\0Retry-After: 3600", "x\u010aRetry-After: 3600", "\ud800", "x\n\n"));
        ours.report(TARGET, 403, headers); // only a Retry-After makes this a refusal
        assertEquals(Optional.empty(), ours.status(TARGET).incident());
        headers.putAll(WAIT);
        ours.report(TARGET, 403, headers);
        assertPaused(TARGET);
    }

    @Test
    void headersOverTheLimitAreRefusedByNamingIt() {
        String most = "é".repeat(65536 - "Server: \nRetry-After: 3600\n".length());
        var headers = new LinkedHashMap<>(WAIT);
        headers.put("Server", List.of(most + "x"));
        String message = assertInvalid(() -> ours.report(TARGET, 429, headers));
        assertContains("65536", message.replace(",", ""));
        assertReady(TARGET);
        headers.put("Server", List.of(most));
        ours.report(TARGET, 429, headers);
        assertPaused(TARGET);
    }

    @Test
    void aStatusOutOfRangeIsInvalid() {
        for (int status : new int[] {-1, 99, 1000}) {
            assertContains("status", assertInvalid(() -> ours.report(TARGET, status, WAIT)));
        }
        assertReady(TARGET);
    }

    @Test
    void failuresInARowAreAnIncidentWithNoStatus() throws Exception {
        ours.reportFailure(TARGET);
        try (DomainLock lock = ours.lock(LockRequest.allOf(List.of(OTHER, TARGET)))) {
            lock.reportFailure(TARGET);
        }
        try (DomainLock lock = ours.lockDomain(SITE)) {
            lock.reportFailure();
        }
        KeyStatus key = rival.status(TARGET);
        assertEquals(3, key.failures());
        assertEquals(OptionalInt.empty(), key.incident().orElseThrow().status());
        assertEquals(0, rival.status(OTHER).failures());
        assertEquals(new LabelCounts("ours", 2, 0, 3), rival.labels().get(0));
    }

    @Test
    void aReportCountsAfterAnExpiry() throws Exception {
        DomainLock lock = ours.lock(LockRequest.of(TARGET).withExpiry(MOMENT));
        await(() -> !lock.isHeld());
        lock.report(429, WAIT);
        assertFalse(lock.release());
        assertPaused(TARGET);
    }

    @Test
    void aReportNeedsAnOpenCoordinator() throws Exception {
        DomainLock lock = ours.lockDomain(SITE);
        ours.close();
        assertThrows(IllegalStateException.class, () -> lock.report(429, WAIT));
        assertReady(TARGET);
    }

    @Test
    void aLockOnAllReportsOnItsFirstTargetOrTheOneNamed() throws Exception {
        Target llm = Target.raw("llm");
        try (DomainLock lock = ours.lock(LockRequest.allOf(List.of(TARGET, OTHER, llm)))) {
            lock.report(429, WAIT);
            lock.report(llm, 429, WAIT);
        }
        assertPaused(TARGET);
        assertPaused(llm);
        assertReady(OTHER);
    }

    @Test
    void anAnnouncedQuotaIsCountedDown() throws Exception {
        assertEquals(OptionalLong.empty(), ours.status(TARGET).allowance());
        ours.report(TARGET, 200, Map.of("RateLimit", List.of("\"hour\";r=1;t=3600")));
        assertEquals(OptionalLong.of(1), rival.status(TARGET).allowance());
        assertAboutAnHour(rival.status(TARGET).allowanceLeft());
        rival.lockDomain(SITE).close();
        assertEquals(OptionalLong.of(0), ours.status(TARGET).allowance());
        assertPaused(TARGET);
    }

    @Test
    void forgettingDropsWhatWasLearntAndKeepsThePause() {
        ours.report(TARGET, 429, WAIT);
        assertFalse(rival.status(TARGET).learntInterval().isZero());
        rival.forget(TARGET);
        assertEquals(Duration.ZERO, ours.status(TARGET).learntInterval());
        assertPaused(TARGET);
    }

    @Test
    void aHostsDelaySparesItsSiblings() throws Exception {
        String api = "api." + SITE;
        ours.learnDelay(Target.host(api), HOUR, Duration.ofDays(1));
        KeyStatus host = rival.status(Target.host(api));
        assertEquals(HOUR, host.delay());
        assertTrue(host.isCached());
        ours.lockDomain(api).close();
        assertAboutAnHour(rival.peek(Target.site(api)).orElseThrow().retryAfter().orElseThrow());
        assertReady(Target.site("www." + SITE));
    }

    @Test
    void pausingTheStarStopsEverySiteAndNoRawKey() {
        ours.pause(Target.site("*"), HOUR);
        assertPaused(TARGET);
        assertPaused(OTHER);
        assertReady(Target.raw("db"));
        ours.resume(Target.site("*"));
        assertReady(TARGET);
        assertContains("limit=0", assertInvalid(() -> ours.pause(Target.site("*." + SITE), HOUR)));
    }

    @Test
    void theSettingsForBackingOffAreDescribed() {
        ours.setRule("raw:llm gap_factor=2.5 max_pause=90s");
        Target llm = Target.raw("llm");
        assertEquals(2.5, rival.describe(llm).gapFactor());
        assertEquals(2.5, rival.status(llm).gapFactor());
        assertEquals(Duration.ofSeconds(90), rival.describe(llm).maxPause());
        assertEquals(HOUR, rival.describe(TARGET).maxPause());
    }

    @Test
    void onTheFirstFormatAReportOnlyPauses() {
        try (var old = DomainCoordinator.open(options("old").format(1))) {
            old.report(TARGET, 429, WAIT);
            KeyStatus key = old.status(TARGET);
            assertAboutAnHour(key.pauseLeft());
            assertEquals(Duration.ZERO, key.learntInterval());
            assertEquals(List.of(), old.labels());
        }
    }
}
