// SPDX-License-Identifier: MIT

import domlock.DomainCoordinator;
import domlock.DomainLock;
import domlock.TableOptions;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** Usage: Fetcher TABLE URL. Fetches under a lock, labelled "fetcher", and reports the answer. */
final class Fetcher {
    public static void main(String[] arguments) throws Exception {
        var options = new TableOptions().table(arguments[0]).label("fetcher");
        try (var coordinator = DomainCoordinator.open(options);
                DomainLock lock = coordinator.lockDomain(arguments[1])) {
            var page = (HttpURLConnection) new URI(arguments[1]).toURL()
                    .openConnection(Proxy.NO_PROXY);
            page.setInstanceFollowRedirects(false); // the next step would need its own lock
            lock.report(page.getResponseCode(), page.getHeaderFields());
        }
    }
}
