// SPDX-License-Identifier: MIT

import domlock.DomainCoordinator;
import domlock.DomainLock;
import domlock.LockRequest;
import domlock.Target;
import java.util.Arrays;

/** Usage: Leader TABLE KEY... Takes the raw keys, prints its token and holds until input ends. */
final class Leader {
    public static void main(String[] arguments) throws Exception {
        var keys = Arrays.stream(arguments).skip(1).map(Target::raw).toList();
        try (var coordinator = DomainCoordinator.open(arguments[0]);
                DomainLock lock = coordinator.lock(LockRequest.allOf(keys).withToken())) {
            System.out.println(lock.token().orElseThrow());
            System.in.read();
        }
    }
}
