// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.Description;
import domlock.DomainCoordinator;
import domlock.DomainLock;
import domlock.DomlockException;
import domlock.KeyStatus;
import domlock.LockRequest;
import domlock.Refusal;
import domlock.TableOptions;
import domlock.Target;
import domlock.Value;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class TableTest extends Fixture {
    @Test
    void aMissingTableIsNamedWhenItMustExist() {
        var failure = assertKind(DomlockException.Kind.NOT_FOUND,
                () -> DomainCoordinator.open(options("absent").existing()));
        assertContains(directory.resolve("absent").toString(), failure.getMessage());
    }

    @Test
    void aForeignFileIsNotATable() throws Exception {
        Files.write(directory.resolve("foreign"), new byte[1 << 16]);
        assertKind(DomlockException.Kind.NOT_A_TABLE,
                () -> DomainCoordinator.open(options("foreign")));
    }

    @Test
    void optionsShapeANewTable() throws Exception {
        var options = options("new").exactHost().mode(0640).maxMembers(1).maxValues(1);
        try (var made = DomainCoordinator.open(options)) {
            assertEquals("www.example.com",
                    made.describe(Target.site("http://www.example.com/")).key().name());
            assertEquals(PosixFilePermissions.fromString("rw-r-----"),
                    Files.getPosixFilePermissions(directory.resolve("new")));
            assertKind(DomlockException.Kind.NO_ROOM, () -> DomainCoordinator.open(options));
            made.setValue("one", new byte[0]);
            assertKind(DomlockException.Kind.NO_ROOM, () -> made.setValue("two", new byte[0]));
        }
        assertInvalid(() -> options.maxKeys(0));
    }

    @Test
    void aNewTableTakesTheSuffixListThatIsNamed() throws Exception {
        Path list = directory.resolve("list");
        assertContains(list.toString(), assertKind(DomlockException.Kind.OTHER,
                () -> DomainCoordinator.open(options("new").suffixList(list))).getMessage());
        // The library refuses a list that is tiny, or lacks the last four.
        Files.writeString(list, "//\n".repeat(100) + """
                // ===BEGIN ICANN DOMAINS===
                example.org
                com.au
                ne.jp
                org.za
                co.uk
                // ===END ICANN DOMAINS===
                """);
        try (var made = DomainCoordinator.open(options("new").suffixList(list))) {
            assertEquals("b.example.org",
                    made.describe(Target.site("a.b.example.org")).key().name());
        }
    }

    @Test
    void formatOneRefusesWhatItHasNoRoomFor() throws Exception {
        try (var old = DomainCoordinator.open(options("old").format(1))) {
            DomainLock lock = old.lock(LockRequest.of(Target.raw("held")).withToken());
            List<Executable> calls = List.of(
                    () -> old.lock(LockRequest.allOf(List.of(TARGET, Target.raw("db")))),
                    () -> old.lock(LockRequest.of(TARGET).withCost(2)),
                    () -> old.lock(LockRequest.of(TARGET.at("192.0.2.7"))),
                    () -> old.status(Target.total()),
                    () -> old.setRule("example.com rate=1/1s"),
                    () -> lock.charge(1));
            calls.forEach(call -> assertContains("format", assertInvalid(call)));
            lock.close();
            assertEquals(List.of(), old.statusWithScopes());
        }
    }

    @Test
    void anUnknownFormatMakesNoTable() {
        assertInvalid(() -> options("new").format(0));
        assertContains("format",
                assertInvalid(() -> DomainCoordinator.open(options("new").format(3))));
        assertFalse(Files.exists(directory.resolve("new")));
    }

    @Test
    void anOpenCanWaitForAMemberSlot() throws Exception {
        Job<DomainCoordinator> next;
        try (var only = DomainCoordinator.open(options("small").maxMembers(1))) {
            only.setValue("name", new byte[0]);
            next = new Job<>(() -> DomainCoordinator.open(options("small").slotTimeout(HOUR)));
            await(() -> Arrays.toString(next.thread.getStackTrace()).contains("Native.open")
                    || next.isDone());
            // To the library, -1 means for ever.
            for (Duration timeout : List.of(Duration.ofNanos(-1), MOMENT)) {
                assertKind(DomlockException.Kind.NO_ROOM,
                        () -> DomainCoordinator.open(options("small").slotTimeout(timeout)));
            }
            assertFalse(next.isDone());
        }
        try (var joined = next.get()) {
            assertTrue(joined.getValue("name").isPresent());
        }
    }

    @Test
    void aReadOnlyCoordinatorOnlyLooks() throws Exception {
        DomainLock held = ours.lockDomain(SITE);
        try (var reader = DomainCoordinator.open(options("table").readOnly())) {
            assertFalse(reader.isLockableHint(SITE));
            assertKind(DomlockException.Kind.READ_ONLY, () -> reader.lockDomain("example.org"));
        }
        held.close();
    }

    @Test
    void removingTheTableEndsAWaitInTheWaitersOwnStack() throws Exception {
        DomainLock held = rival.lockDomain(SITE);
        var waiter = inLine(() -> ours.lockDomain(SITE));
        Files.delete(table);
        DomlockException failure = assertFails(DomlockException.class, waiter);
        assertEquals(DomlockException.Kind.REMOVED, failure.kind());
        assertContains("lockDomain", Arrays.toString(failure.getStackTrace()));
        assertTrue(held.release());
    }

    @Test
    void statusShowsHoldersAndWaiters() throws Exception {
        ours.setRule("example.com limit=2");
        DomainLock first = ours.lockDomain(SITE);
        DomainLock second = rival.lock(LockRequest.of(TARGET).withExpiry(HOUR));
        var waiter = inLine(() -> ours.lockDomain(SITE));

        List<KeyStatus> keys = ours.status();
        KeyStatus key = keys.get(0);
        assertEquals(List.of(new KeyStatus(TARGET, SITE.length(), 2, 1,
                Optional.of(Refusal.Reason.BUSY), Duration.ZERO, Duration.ZERO, key.holders())),
                keys);
        assertEquals(Set.of("ours", "rival"), Set.copyOf(holders()));
        for (KeyStatus.Holder holder : key.holders()) {
            assertEquals(ProcessHandle.current().pid(), holder.pid());
            assertFalse(holder.held().isNegative());
            assertEquals(holder.label().equals("rival"), holder.timeLeft().isPresent());
        }
        first.close();
        second.close();
        waiter.get().close();
        assertEquals(Optional.empty(), ours.status(TARGET).reason());
    }

    @Test
    void rulesChangeForEveryMember() {
        ours.loadRules("* limit=3\n");
        ours.setRule("example.com gap=2s interval=500ms");
        assertEquals(new Description(TARGET, Optional.empty(), 3, Duration.ofSeconds(2),
                Duration.ofMillis(500)), rival.describe(Target.site("http://a.example.com/")));
        assertTrue(ours.removeRule(SITE));
        assertFalse(ours.removeRule(SITE));
        assertEquals(Duration.ZERO, rival.describe(TARGET).gap());
    }

    @Test
    void doubtfulRulesLoadAndAreLogged() {
        try (var warnings = new LeakTest.Warnings()) {
            ours.loadRules("* limit=3\nedu limit=1\n");
            ours.setRule("example.com/search limit=0");
            assertContains("WARNING rules:2: \"edu\" is only a host", warnings.messages.remove());
            assertContains("the whole of example.com", warnings.messages.remove());
            assertTrue(warnings.messages.isEmpty());
        }
        assertEquals(0, rival.describe(TARGET).limit());
    }

    @Test
    void dumpedRulesLoadBackFromAFile() throws Exception {
        ours.setRule("raw:thumb/* limit=4");
        Path file = Files.writeString(directory.resolve("saved.rules"), ours.dumpRules());
        ours.loadRules("");
        Target thumb = Target.raw("thumb/1");
        assertEquals(1, rival.describe(thumb).limit());
        ours.loadRules(file);
        assertEquals(4, rival.describe(thumb).limit());
        assertEquals(thumb, rival.describe(thumb).key());
    }

    @Test
    void badRulesAreExplainedAndChangeNothing() throws Exception {
        String before = ours.dumpRules();
        Path file = Files.writeString(directory.resolve("bad.rules"), "* limit=5\na.com limt=1\n");
        String message = assertInvalid(() -> ours.loadRules(file));
        assertContains("bad.rules:2", message);
        assertContains("limt", message);
        assertInvalid(() -> ours.loadRules(Path.of("/dev/zero")));
        assertEquals(before, ours.dumpRules());
    }

    @Test
    void aGroupSharesItsPermits() throws Exception {
        ours.loadRules("example.com group=pair limit=1\nexample.org group=pair limit=1\n");
        DomainLock lock = ours.lockDomain("example.org");
        assertEquals(Optional.of("pair"), ours.describe(TARGET).group());
        assertEquals(Target.group("pair"), ours.status(TARGET).key());
        assertTrue(rival.peek(Target.group("pair")).isPresent());
        lock.close();
    }

    @Test
    void valuesAreSharedBytes() {
        byte[] data = new byte[4096];
        data[1] = (byte) 0xff;
        long version = ours.setValue("name", data);
        Value value = rival.getValue("name").orElseThrow();
        assertArrayEquals(data, value.bytes());
        assertEquals(version, value.version());
        assertInvalid(() -> ours.setValue("name", new byte[4097]));
        ours.setValue("name", new byte[0]);
        assertEquals("", rival.getValue("name").orElseThrow().text());
        assertTrue(rival.deleteValue("name"));
        assertFalse(rival.deleteValue("name"));
        assertEquals(Optional.empty(), ours.getValue("name"));
    }

    @Test
    void compareAndSetWritesOnlyAtTheVersionGiven() {
        long first = ours.compareAndSetValue("name", 0, new byte[] {'a'}).orElseThrow();
        assertTrue(rival.compareAndSetValue("name", 0, new byte[] {'b'}).isEmpty());
        assertTrue(rival.compareAndSetValue("name", first, new byte[] {'c'}).orElseThrow() > first);
        assertEquals("c", ours.getValue("name").orElseThrow().text());
    }

    @Test
    void anEphemeralValueGoesWithItsCoordinator() {
        ours.setEphemeralValue("name", new byte[1]);
        assertTrue(rival.getValue("name").isPresent());
        ours.close();
        assertEquals(Optional.empty(), rival.getValue("name"));
    }

    @Test
    void shardingNeedsNoTableAndIgnoresSpellingAndOrder() {
        var owners = new HashSet<String>();
        try (var keys = DomainCoordinator.open(new TableOptions().noTable())) {
            for (int i = 0; i < 100; i++) {
                String site = "site" + i + ".com";
                String owner = keys.shard(Target.site(site), List.of("a", "bb", "c"));
                assertEquals(owner,
                        ours.shard(Target.site("http://www." + site), List.of("c", "a", "bb")));
                owners.add(owner);
            }
        }
        assertEquals(Set.of("a", "bb", "c"), owners);
    }

    @Test
    void shardingGivesTheAnswersThatTheLibraryPins() {
        List<String> nodes = IntStream.range(0, 10).mapToObj(i -> "node" + i).toList();
        assertEquals("node0", ours.shard(Target.site("https://a.wordpress.com/"), nodes));
        assertEquals("node8", ours.shard(Target.raw("wordpress.com"), nodes));
        assertEquals("node1", ours.shard(Target.site("www.bbc.co.uk"), nodes));
    }

    @Test
    void shardingRefusesBadListsOfNodes() {
        assertInvalid(() -> ours.shard(TARGET, List.of()));
        assertInvalid(() -> ours.shard(TARGET, List.of("a", "b", "a")));
        assertInvalid(() -> ours.shard(TARGET, List.of("a", "")));
    }
}
