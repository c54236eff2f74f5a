# SPDX-License-Identifier: MIT
"""A server that starts quickly, and tells the tests what it holds."""

import re

from peers import until
from zookeeper_server import Server

QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dzookeeper.forceSync=no"]
LONG_SESSION_MS = 120_000  # outlasts a test's patience, so an expiry cannot tidy up for us


class InspectedServer(Server):
    def __init__(self, *java_options, tick_ms=50):
        super().__init__(tick_ms, LONG_SESSION_MS // tick_ms, [*QUICK, *java_options])

    def figure(self, name):
        """A number from the server's summary, such as "Node count"."""
        return int(re.search(rf"^{name}: (\d+)$", self.ask("srvr"), re.M)[1])

    def clients(self):
        return self.figure("Connections") - 1  # less the one that asks

    def nodes(self, directory=""):
        """The paths of the ephemeral nodes, or of those in "locks" or "leases"."""
        paths = [line[1:] for line in self.ask("dump").splitlines() if line.startswith("\t/")]
        return sorted(path for path in paths if path.rsplit("/", 2)[1].startswith(directory))

    def await_nodes(self, locks, leases):
        def counts():
            directories = [path.rsplit("/", 2)[1] for path in self.nodes()]
            return directories.count("locks"), directories.count("leases")

        until(lambda: counts() == (locks, leases))
