// SPDX-License-Identifier: MIT
package domlock;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Loads the JNI library that the jar carries. libdomlock itself comes from the system, so that
 * every process of a host uses one version of it.
 */
final class NativeLoader {
    private static final String PLATFORM =
            System.getProperty("os.name") + "-" + System.getProperty("os.arch");

    private static volatile boolean loaded;

    private NativeLoader() {}

    /** Not a static initialiser, which would explain a failure only to its first caller. */
    static void load() {
        if (!loaded) {
            loadOnce();
        }
    }

    private static synchronized void loadOnce() {
        if (loaded) {
            return;
        }
        Path file = unpack();
        try {
            System.load(file.toString());
            loaded = true;
        } catch (UnsatisfiedLinkError e) {
            throw failure(cure(String.valueOf(e.getMessage())), e);
        } finally {
            file.toFile().delete();
        }
    }

    private static Path unpack() {
        try (InputStream in = NativeLoader.class.getResourceAsStream(PLATFORM + ".so")) {
            if (in == null) {
                throw new UnsatisfiedLinkError("this domlock.jar was not built for " + PLATFORM
                        + "; build it here from domlock's source (see docs/install.md)");
            }
            // Written in place, so that the file keeps the private mode it was made with.
            Path file = Files.createTempFile("domlock-jni", ".so").toAbsolutePath();
            try (OutputStream out = Files.newOutputStream(file)) {
                in.transferTo(out);
            } catch (IOException e) {
                Files.delete(file);
                throw e;
            }
            return file;
        } catch (IOException e) {
            throw failure("cannot unpack domlock's JNI library; set java.io.tmpdir to a "
                    + "writable directory", e);
        }
    }

    private static String cure(String linkerMessage) {
        if (linkerMessage.contains("libdomlock.so")) {
            return "libdomlock is missing or too old; configure domlock's source, then make && "
                    + "sudo make install && sudo ldconfig (see docs/install.md), or name its "
                    + "directory in LD_LIBRARY_PATH";
        }
        return "cannot load domlock's JNI library; java.io.tmpdir must not be mounted noexec, "
                + "and the jar must have been built for this system's C library";
    }

    private static UnsatisfiedLinkError failure(String message, Throwable cause) {
        var error = new UnsatisfiedLinkError(message + " (" + cause + ")");
        error.initCause(cause);
        return error;
    }
}
