// SPDX-License-Identifier: MIT

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import domlock.DomainCoordinator;
import domlock.DomlockException.Kind;
import domlock.Refusal;
import domlock.Target;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SaveTest extends Fixture {
    private Path save(DomainCoordinator coordinator) {
        Path file = directory.resolve("state");
        coordinator.save(file);
        return file;
    }

    @Test
    void whatAReadOnlyCoordinatorSavedComesBack() {
        ours.setRule("example.com limit=7");
        ours.pause(TARGET, HOUR);
        ours.setValue("page", new byte[] {'2'});
        try (var reader = DomainCoordinator.open(options("table").readOnly());
                var restored = DomainCoordinator.open(options("new").savedState(save(reader)))) {
            assertEquals(7, restored.describe(TARGET).limit());
            assertEquals(Refusal.Reason.PAUSED, restored.peek(TARGET).orElseThrow().reason());
            assertEquals("2", restored.getValue("page").orElseThrow().text());
        }
    }

    @Test
    void optionsComeFromTheFileUnlessTheyAreSet() {
        Path file;
        try (var small = DomainCoordinator.open(options("small").exactHost().maxValues(1))) {
            small.setValue("one", new byte[0]);
            file = save(small);
        }
        try (var same = DomainCoordinator.open(options("same").savedState(file));
                var more = DomainCoordinator.open(options("more").savedState(file).maxValues(2))) {
            assertEquals("a.example.com", same.describe(Target.site("a.example.com")).key().name());
            assertKind(Kind.NO_ROOM, () -> same.setValue("two", new byte[0]));
            more.setValue("two", new byte[0]);
            assertKind(Kind.NO_ROOM, () -> more.setValue("three", new byte[0]));
        }
    }

    @Test
    void aFileThatWillNotDoLeavesNoTable() throws Exception {
        ours.setValue("one", new byte[0]);
        ours.setValue("two", new byte[0]);
        Path file = save(ours);
        var options = options("new").savedState(file).maxValues(1);
        assertKind(Kind.NO_ROOM, () -> DomainCoordinator.open(options));

        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, whole.length - 1));
        assertKind(Kind.NOT_A_TABLE, () -> DomainCoordinator.open(options));

        Files.delete(file);
        var failure = assertKind(Kind.NOT_FOUND, () -> DomainCoordinator.open(options));
        assertContains(file.toString(), failure.getMessage());
        assertFalse(Files.exists(directory.resolve("new")));
    }

    @Test
    void theFileIsNotReadIfTheTableExists() {
        var options = options("table").savedState(directory.resolve("absent"));
        try (var joined = DomainCoordinator.open(options)) {
            assertEquals(ours.dumpRules(), joined.dumpRules());
        }
    }

    @Test
    void aFileKeepsItsNameWhateverTheBytes() {
        Path file = Path.of(URI.create(directory.toUri() + "a+b%20%2541%E9"));
        ours.save(file);
        assertTrue(Files.isRegularFile(file));
    }

    @Test
    void aSaveThatCannotBeDoneThrows() throws Exception {
        assertKind(Kind.NOT_FOUND, () -> ours.save(directory.resolve("absent/state")));
        assertInvalid(() -> ours.save(directory));
        Path archive = directory.resolve("zip");
        try (var zip = FileSystems.newFileSystem(archive, Map.of("create", true))) {
            assertContains("file system", assertInvalid(() -> ours.save(zip.getPath("state"))));
        }
        ours.close();
        assertThrows(IllegalStateException.class, () -> save(ours));
    }
}
