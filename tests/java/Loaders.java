// SPDX-License-Identifier: MIT

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Usage: Loaders JAR... Gives each jar a class loader, as an application server does, and has each
 * try for the one permit of a site. Then names every libdomlock in the process.
 */
final class Loaders {
    private static final List<Optional<?>> LOCKS = new ArrayList<>();

    public static void main(String[] jars) throws Exception {
        for (String jar : jars) {
            var loader = new URLClassLoader(new URL[] {Path.of(jar).toUri().toURL()}, null);
            Class<?> type = loader.loadClass("domlock.DomainCoordinator");
            Object coordinator = type.getMethod("open").invoke(null);
            type.getMethod("setRule", String.class).invoke(coordinator, "example.com limit=1");
            var lock = (Optional<?>) type.getMethod("tryLockDomain", String.class)
                    .invoke(coordinator, "www.example.com");
            LOCKS.add(lock);
            System.out.println(lock.isPresent() ? "granted" : "refused");
        }
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("/libdomlock.so"))
                .map(line -> line.substring(line.indexOf('/')))
                .distinct()
                .forEach(System.out::println);
    }
}
