// SPDX-License-Identifier: MIT

import domlock.DomainCoordinator;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Usage: Quitter timeout|interrupt|throw URL. Gives up on a body in that way, and prints the
 * exception's class. It then lives on until its input ends, since an exit would free any lock.
 */
final class Quitter {
    public static void main(String[] arguments) throws IOException {
        String way = arguments[0];
        Thread caller = Thread.currentThread();
        Consumer<byte[]> page = piece -> {
            if (way.equals("interrupt")) {
                caller.interrupt();
            } else if (way.equals("throw")) {
                throw new IllegalStateException("the page is unwanted");
            }
        };
        try (var coordinator = DomainCoordinator.open()) {
            var timeout = way.equals("timeout") ? Duration.ofMillis(500) : Duration.ofHours(1);
            try {
                new PoliteClient(coordinator, timeout).get(URI.create(arguments[1]), page);
            } catch (IOException | InterruptedException e) {
                System.out.println(e.getClass().getSimpleName());
            }
            System.in.read();
        }
    }
}
