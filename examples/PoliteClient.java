// SPDX-License-Identifier: MIT

import domlock.DomainCoordinator;
import domlock.DomainLock;
import domlock.DomlockException;
import domlock.LockRequest;
import domlock.Refusal;
import domlock.RefusedException;
import domlock.Target;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscribers;
import java.net.http.HttpResponse.ResponseInfo;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Fetches pages with java.net.http, under one lock for each request on the wire. Threads may share
 * it. As a program, it prints the final status and URL of each of its arguments.
 *
 * <p>Start the JVM with {@code -Djdk.httpclient.redirects.retrylimit=1}. Otherwise HttpClient sends
 * a GET again, under the same lock, if the connection closes with no answer.
 */
public final class PoliteClient {
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final int MAX_REDIRECTS = 20;
    private static final int MAX_REPORT_BYTES = 65_536;
    private static final Pattern NOT_IN_A_URI =
            Pattern.compile("[^!-~]|[\"<>\\\\^`{|}]|%(?!\\p{XDigit}{2})");

    private final HttpClient http =
            HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NEVER).build();
    private final DomainCoordinator coordinator;
    private final Duration timeout;

    /** The timeout is for each request, from the grant of its lock to the end of its body. */
    public PoliteClient(DomainCoordinator coordinator, Duration timeout) {
        this.coordinator = coordinator;
        this.timeout = timeout;
    }

    /**
     * Follows redirects, and gives the last answer's body to {@code page}, piece by piece and on
     * another thread. Each step's lock goes back before the next is asked for: two clients that
     * each held one while waiting for the other's would wait for ever.
     *
     * @throws IOException also if a URL is unusable or blocked, the redirects do not end, or
     *     {@code page} throws
     */
    public HttpResponse<Void> get(URI url, Consumer<byte[]> page)
            throws IOException, InterruptedException {
        try {
            for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
                HttpResponse<Void> response = step(url, page);
                Optional<String> location = location(response.statusCode(), response.headers());
                if (location.isEmpty()) {
                    return response;
                }
                url = resolve(url, location.get());
            }
        } catch (IllegalArgumentException unusable) {
            throw new IOException("not a usable URL: " + unusable.getMessage(), unusable);
        }
        throw new IOException("too many redirects");
    }

    /** A server may close an idle connection just as it is reused, so silence gets a second try. */
    private HttpResponse<Void> step(URI url, Consumer<byte[]> page)
            throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(url).build(); // takes only http and https
        Target site = Target.site(url.getHost());
        if (coordinator.peek(site).filter(r -> r.reason() == Refusal.Reason.BLOCKED).isPresent()) {
            throw new IOException("the rules block " + site.name()); // its turn would never come
        }
        var hasAnswered = new AtomicBoolean();
        try {
            return attempt(site, request, page, hasAnswered);
        } catch (IOException failure) {
            if (hasAnswered.get() || failure instanceof HttpTimeoutException) {
                throw failure;
            }
            return attempt(site, request, page, hasAnswered);
        }
    }

    private HttpResponse<Void> attempt(Target site, HttpRequest request, Consumer<byte[]> page,
            AtomicBoolean hasAnswered) throws IOException, InterruptedException {
        DomainLock lock = lock(site);
        try {
            return send(request, head -> {
                hasAnswered.set(true);
                report(lock, head); // before the body, so that a 429 acts now
                return location(head.statusCode(), head.headers()).isPresent()
                        ? BodySubscribers.discarding()
                        : BodySubscribers.ofByteArrayConsumer(piece -> piece.ifPresent(page));
            });
        } catch (IOException failure) {
            teach(lock::reportFailure);
            throw failure;
        } finally {
            lock.release(); // close() would throw the page away if the lock was revoked
        }
    }

    private DomainLock lock(Target site) throws InterruptedException {
        try {
            return coordinator.lock(LockRequest.of(site).withWaitForRoom());
        } catch (RefusedException e) {
            throw new AssertionError("a request with no timeout was refused", e);
        }
    }

    /** HttpRequest's own timeout ends with the head, so a stalled body would keep the lock. */
    private HttpResponse<Void> send(HttpRequest request, HttpResponse.BodyHandler<Void> handler)
            throws IOException, InterruptedException {
        var exchange = http.sendAsync(request, handler);
        try {
            return exchange.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            // The retry limit puts "Too many retries" in front of what went wrong.
            Throwable reason = Objects.requireNonNullElse(e.getCause().getCause(), e.getCause());
            throw new IOException(reason.toString(), e.getCause());
        } catch (TimeoutException e) {
            throw new HttpTimeoutException("timed out");
        } finally {
            exchange.cancel(true); // hangs up, after a timeout or an interrupt
        }
    }

    /** Leaves out the headers that would make the report too long. */
    private static void report(DomainLock lock, ResponseInfo head) {
        Map<String, List<String>> kept = new HashMap<>();
        int room = MAX_REPORT_BYTES;
        for (var header : head.headers().map().entrySet()) {
            int bytes = header.getValue().stream()
                    .mapToInt(value -> (header.getKey() + ": " + value + "\n").length()).sum();
            if (bytes <= room) {
                kept.put(header.getKey(), header.getValue());
                room -= bytes;
            }
        }
        teach(() -> lock.report(head.statusCode(), kept));
    }

    /** A table too full to learn is no reason to fail the request. */
    private static void teach(Runnable report) {
        try {
            report.run();
        } catch (DomlockException e) {
            if (e.kind() != DomlockException.Kind.NO_ROOM) {
                throw e;
            }
        }
    }

    private static Optional<String> location(int status, HttpHeaders headers) {
        return headers.firstValue("Location")
                .filter(location -> REDIRECTS.contains(status) && !location.isEmpty());
    }

    /** URI.resolve() follows RFC 2396, where servers expect RFC 3986 and a browser's leniency. */
    private static URI resolve(URI base, String location) {
        // A header has a character for each byte, so this encodes raw UTF-8 too.
        String reference = NOT_IN_A_URI.matcher(location)
                .replaceAll(match -> "%%%02X".formatted((int) match.group().charAt(0)));
        if (reference.startsWith("?")) {
            return URI.create(base.toString().replaceFirst("[?#].*", "") + reference);
        }
        // Early updates of Java 17 append a relative path to a bare host (JDK-8272702).
        URI url = (base.getRawPath().isEmpty() ? base.resolve("/") : base).resolve(reference);
        // A ".." at the root leads to the root.
        return URI.create(url.toString().replaceFirst("^(\\w+://[^/?#]*)(/\\.\\.(?=/))++", "$1"));
    }

    public static void main(String[] urls) throws InterruptedException {
        boolean hasFailed = false;
        try (var coordinator = DomainCoordinator.open()) {
            var client = new PoliteClient(coordinator, Duration.ofSeconds(60));
            for (String url : urls) {
                try {
                    var response = client.get(URI.create(url), piece -> { });
                    System.out.println(response.statusCode() + " " + response.uri());
                } catch (IOException | IllegalArgumentException e) {
                    // The message may quote the server, whose bytes must not drive a terminal.
                    System.err.println((url + ": " + e.getMessage()).replaceAll("[^ -~]", "?"));
                    hasFailed = true;
                }
            }
        }
        System.exit(hasFailed ? 1 : 0);
    }
}
