// SPDX-License-Identifier: MIT
package domlock;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Loads the JNI library that the jar carries. The dynamic linker then finds libdomlock: on the
 * system for domlock.jar, and beside the JNI library for the standalone jar.
 *
 * <p>Each class loader unpacks a JNI library of its own, since the JVM lets only one load a given
 * file. libdomlock can never be unloaded, so it is not loaded by name from here: the linker reuses
 * the one that the process has, and redeploying an application does not add a copy each time.
 */
final class NativeLoader {
    private static final String PLATFORM =
            System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    private static final String JNI = PLATFORM + ".so";
    private static final String LIBDOMLOCK = "libdomlock.so.0";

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
        if (NativeLoader.class.getResource(JNI) == null) {
            throw new UnsatisfiedLinkError("this domlock.jar was not built for " + PLATFORM
                    + "; build it here from domlock's source (see docs/install.md)");
        }
        try {
            // Only this user can enter it, so nobody else can put a library there.
            loadFrom(Files.createTempDirectory("domlock-jni").toAbsolutePath());
            loaded = true;
        } catch (IOException e) {
            throw failure("cannot unpack domlock's JNI library; set java.io.tmpdir to a "
                    + "writable directory", e);
        }
    }

    private static void loadFrom(Path directory) throws IOException {
        Path jni = directory.resolve(JNI);
        Path libdomlock = directory.resolve(LIBDOMLOCK);
        boolean standalone = false;
        try {
            unpack(JNI, jni);
            standalone = unpack(PLATFORM + "/" + LIBDOMLOCK, libdomlock);
            System.load(jni.toString());
        } catch (UnsatisfiedLinkError e) {
            throw failure(cure(String.valueOf(e.getMessage()), standalone), e);
        } finally {
            jni.toFile().delete();
            libdomlock.toFile().delete();
            directory.toFile().delete();
        }
    }

    /** Returns whether the jar has it. */
    private static boolean unpack(String resource, Path file) throws IOException {
        try (InputStream in = NativeLoader.class.getResourceAsStream(resource)) {
            if (in != null) {
                Files.copy(in, file);
            }
            return in != null;
        }
    }

    private static String cure(String linkerMessage, boolean standalone) {
        // The linker names the symbol version that it misses, and the jar's own copy has them all.
        if (standalone && linkerMessage.contains("DOMLOCK_")) {
            return "this JVM has already loaded an older libdomlock, and can have only one; "
                    + "upgrade that, or load this jar first";
        }
        if (!standalone && linkerMessage.contains("libdomlock.so")) {
            return "libdomlock is missing or too old; configure domlock's source, then make && "
                    + "sudo make install && sudo ldconfig (see docs/install.md), or name its "
                    + "directory in LD_LIBRARY_PATH, or use the standalone jar";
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
