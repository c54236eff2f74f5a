// SPDX-License-Identifier: MIT

import domlock.DomainCoordinator;
import domlock.DomainLock;
import java.io.IOException;

/** Usage: Hold TARGET. Prints "held" and holds on until its input ends, or exits with 75. */
final class Hold {
    public static void main(String[] arguments) throws IOException {
        try (var coordinator = DomainCoordinator.open()) {
            DomainLock lock = coordinator.tryLockDomain(arguments[0]).orElse(null);
            if (lock == null) {
                System.exit(75);
            }
            System.out.println("held");
            System.in.read();
            lock.close();
        }
    }
}
