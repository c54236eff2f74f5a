// SPDX-License-Identifier: MIT

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A {@link Leader} or a {@link Fetcher} in a JVM of its own. */
final class Child {
    private final Process process;

    Child(String program, Path table, String... arguments) throws IOException {
        var builder = new ProcessBuilder(System.getProperty("jvm"), program, table.toString());
        builder.command().addAll(List.of(arguments));
        process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }

    /** Returns once a leader holds its keys. */
    long token() throws IOException {
        return Long.parseLong(process.inputReader().readLine());
    }

    long pid() {
        return process.pid();
    }

    int waitFor() throws InterruptedException {
        return process.waitFor();
    }

    /** Through the handle, since Process would also close its input and so let it end in order. */
    void kill() throws InterruptedException {
        process.toHandle().destroyForcibly();
        process.waitFor();
    }
}
