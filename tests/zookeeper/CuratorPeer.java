// SPDX-License-Identifier: MIT
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;

/**
 * A real Curator client that does as the tests tell it. Each line "TAG VERB NUMBER [PATH LIMIT]"
 * runs in a thread of its own, and is answered by "TAG CODE NUMBER TEXT".
 */
public final class CuratorPeer {
    private static final Map<Long, Lease> LEASES = new ConcurrentHashMap<>();
    private static final AtomicLong LAST_LEASE = new AtomicLong();
    private static CuratorFramework client;

    /** Returns a number for the lease, or 0 if the wait ran out. */
    private static long acquire(String path, int limit, long timeoutNanos) throws Exception {
        InterProcessSemaphoreV2 semaphore = new InterProcessSemaphoreV2(client, path, limit);
        Lease lease = semaphore.acquire(timeoutNanos, TimeUnit.NANOSECONDS);
        if (lease == null) {
            return 0;
        }
        long number = LAST_LEASE.incrementAndGet();
        LEASES.put(number, lease);
        return number;
    }

    private static long perform(String[] words) throws Exception {
        long number = Long.parseLong(words[2]);
        switch (words[1]) {
            case "acquire":
                return acquire(words[3], Integer.parseInt(words[4]), number);
            case "release":
                LEASES.remove(number).close();
                return 0;
            case "lock":
                new InterProcessMutex(client, words[3]).acquire();
                return 0;
            case "delete":
                client.delete().forPath(words[3]);
                return 0;
            case "exists":
                return client.checkExists().forPath(words[3]) == null ? 0 : 1;
            case "create":
                client.create().creatingParentsIfNeeded().forPath(words[3]);
                return 0;
            case "protect":
                ACL readOnly = new ACL(ZooDefs.Perms.READ, ZooDefs.Ids.ANYONE_ID_UNSAFE);
                client.create().withACL(Collections.singletonList(readOnly)).forPath(words[3]);
                return 0;
            case "permit":
                ACL only = new ACL((int) number, ZooDefs.Ids.ANYONE_ID_UNSAFE);
                client.setACL().withACL(Collections.singletonList(only)).forPath(words[3]);
                return 0;
            default:
                throw new IllegalArgumentException(words[1]);
        }
    }

    private static void obey(String[] words) {
        try {
            System.out.println(words[0] + " 0 " + perform(words) + " success");
        } catch (Exception e) {
            System.out.println(words[0] + " -1 0 " + e);
        }
    }

    public static void main(String[] arguments) throws Exception {
        client = CuratorFrameworkFactory.newClient(arguments[0], new RetryOneTime(100));
        client.start();
        client.blockUntilConnected();
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            new Thread(() -> obey(words)).start();
        }
        client.close();
        System.exit(0);
    }
}
