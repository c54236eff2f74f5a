// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.DomainCoordinator;
import domlock.DomlockException;
import domlock.KeyStatus;
import domlock.LockRequest;
import domlock.RefusedException;
import domlock.TableOptions;
import domlock.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/** A table of its own for each case, with a limit of 1 and two members: ours and a rival. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class Fixture {
    static final String SITE = "example.com";
    static final Target TARGET = Target.site(SITE);
    static final Duration MOMENT = Duration.ofMillis(5);
    static final Duration HOUR = Duration.ofHours(1);

    Path directory;
    Path table;
    DomainCoordinator ours;
    DomainCoordinator rival;
    private final List<Child> children = new ArrayList<>();

    /** A call on a thread of its own. */
    static final class Job<T> extends FutureTask<T> {
        final Thread thread = new Thread(this);

        Job(Callable<T> call) {
            super(call);
            thread.start();
        }
    }

    @BeforeEach
    void openTable() throws IOException {
        directory = Files.createTempDirectory(Path.of("/dev/shm"), "domlock-test.");
        table = directory.resolve("table");
        ours = DomainCoordinator.open(options("table").label("ours").rules("* limit=1"));
        rival = DomainCoordinator.open(options("table").label("rival"));
    }

    @AfterEach
    void removeTable() throws IOException, InterruptedException {
        for (Child child : children) {
            child.kill();
        }
        ours.close();
        rival.close();
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(directory);
    }

    TableOptions options(String name) {
        return new TableOptions().table(directory.resolve(name).toString()).maxKeys(1000);
    }

    /** Starts a call that must wait for SITE, and returns once it is in line. */
    <T> Job<T> inLine(Callable<T> call) throws InterruptedException {
        int before = waiting();
        var job = new Job<>(call);
        await(() -> waiting() > before || job.isDone());
        assertFalse(job.isDone(), "the call did not wait");
        return job;
    }

    /** Starts a process that takes all of these raw keys. */
    Child startLeader(String... keys) throws IOException {
        return start("Leader", keys);
    }

    /** Starts a program on the table. It ends with the case at the latest. */
    Child start(String program, String... arguments) throws IOException {
        var child = new Child(program, table, arguments);
        children.add(child);
        return child;
    }

    int waiting() {
        return rival.status(TARGET).waiting();
    }

    List<String> holders() {
        return rival.status(TARGET).holders().stream().map(KeyStatus.Holder::label).toList();
    }

    /** Looks until the condition holds; the case's timeout is the failure. */
    static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(1);
        }
    }

    /** Waits a random few microseconds, to land an action on either side of a grant. */
    static void jitter() {
        long end = System.nanoTime() + ThreadLocalRandom.current().nextLong(150_000);
        while (System.nanoTime() < end) {
            Thread.yield();
        }
    }

    static <T extends Throwable> T assertFails(Class<T> type, Future<?> future) {
        Throwable cause = assertThrows(ExecutionException.class, future::get).getCause();
        return assertInstanceOf(type, cause);
    }

    static DomlockException assertKind(DomlockException.Kind kind, Executable call) {
        DomlockException failure = assertThrows(DomlockException.class, call);
        assertEquals(kind, failure.kind(), failure.getMessage());
        return failure;
    }

    RefusedException assertRefused(LockRequest request) {
        return assertThrows(RefusedException.class, () -> ours.lock(request));
    }

    static String assertInvalid(Executable call) {
        return assertThrows(IllegalArgumentException.class, call).getMessage();
    }

    static void assertContains(String part, String text) {
        assertTrue(text.contains(part), text);
    }

    /** For a time that started at an hour, a moment ago. */
    static void assertAboutAnHour(Duration time) {
        assertTrue(time.toMinutes() >= 55 && time.toMinutes() <= 60, time::toString);
    }
}
