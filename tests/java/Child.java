// SPDX-License-Identifier: MIT

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A {@link Leader} in a JVM of its own. */
final class Child {
    private final Process process;

    Child(Path table, String... keys) throws IOException {
        var builder = new ProcessBuilder(System.getProperty("jvm"), "Leader", table.toString());
        builder.command().addAll(List.of(keys));
        process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }

    /** Returns once it holds its keys. */
    long token() throws IOException {
        return Long.parseLong(process.inputReader().readLine());
    }

    /** Through the handle, since Process would also close its input and so let it end in order. */
    void kill() throws InterruptedException {
        process.toHandle().destroyForcibly();
        process.waitFor();
    }
}
