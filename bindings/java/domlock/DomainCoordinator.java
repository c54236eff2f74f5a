// SPDX-License-Identifier: MIT
package domlock;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * This process's membership of a table of per-site permits. Open one and share it between threads;
 * it lasts until it is closed or the process ends, however that happens.
 *
 * <p>A "domain" is a URL, a host name or an address. Locks are not reentrant: each takes a permit.
 * Waiting parks in Java, so it does not pin a virtual thread.
 *
 * <p>Any method may throw {@link IllegalArgumentException} for an unusable target or argument,
 * {@link IllegalStateException} once the coordinator is closed, and {@link DomlockException}.
 */
public final class DomainCoordinator implements AutoCloseable {
    private final Handle handle;
    private final LeakWatch leaks;
    private final Poller poller;
    private final Values values;

    private DomainCoordinator(Handle handle) {
        this.handle = handle;
        leaks = new LeakWatch(handle);
        poller = new Poller(handle, leaks);
        values = new Values(handle, Values.NO_FENCE);
        poller.start();
    }

    /** Joins the table {@code $DOMLOCK_TABLE}, or else "default", creating it if it is missing. */
    public static DomainCoordinator open() {
        return open(new TableOptions());
    }

    /** Joins a table, by its name or its path on a tmpfs, creating it if it is missing. */
    public static DomainCoordinator open(String table) {
        return open(new TableOptions().table(table));
    }

    /**
     * Joins a table.
     *
     * @throws UnsatisfiedLinkError if libdomlock cannot be loaded
     */
    public static DomainCoordinator open(TableOptions options) {
        Handle handle = options.open();
        try {
            return new DomainCoordinator(handle);
        } catch (OutOfMemoryError noThread) {
            handle.close();
            throw noThread;
        }
    }

    /**
     * Ends every wait with {@link IllegalStateException} and gives back every permit, those of
     * locks that are still open too. Any thread may call it at any time, and more than once.
     */
    @Override
    public void close() {
        handle.close();
        poller.stop();
    }

    /**
     * Writes all that should outlast the table to a file, for {@link TableOptions#savedState}. The
     * file is replaced atomically, so it is always a whole one. A read-only coordinator may
     * save. It waits for the disk in native code, so an interrupt does not end it and it pins a
     * virtual thread, but it holds up no member.
     */
    public void save(Path file) {
        handle.run(dl -> Native.save(dl, Text.path(file)));
    }

    // ---- Locks ----

    /**
     * Waits for a permit.
     *
     * @throws InterruptedException if the thread is or gets interrupted; nothing is then held
     */
    public DomainLock lockDomain(String domain) throws InterruptedException {
        checkInterrupt();
        Target target = Target.site(domain);
        DomainLock lock = tryOnce(target);
        return lock != null ? lock : Waits.park(poller, LockRequest.of(target)).lockOrNull();
    }

    /**
     * Takes a permit if one can be had now. Waiters go first, so on a busy key it may never
     * succeed; give a timeout there.
     */
    public Optional<DomainLock> tryLockDomain(String domain) {
        return Optional.ofNullable(tryOnce(Target.site(domain)));
    }

    /**
     * Waits for a permit for up to {@code timeout}. Zero or less tries once.
     *
     * @throws InterruptedException if the thread is or gets interrupted; nothing is then held
     */
    public Optional<DomainLock> tryLockDomain(String domain, Duration timeout)
            throws InterruptedException {
        boolean mayWait = Nanos.of(timeout) > 0;
        checkInterrupt();
        Target target = Target.site(domain);
        DomainLock lock = tryOnce(target);
        if (lock == null && mayWait) {
            lock = Waits.park(poller, LockRequest.of(target).withTimeout(timeout)).lockOrNull();
        }
        return Optional.ofNullable(lock);
    }

    /** Asks for a permit without blocking, as {@link #lockAsync} does. */
    public CompletableFuture<DomainLock> lockDomainAsync(String domain) {
        try {
            return lockAsync(LockRequest.of(Target.site(domain)));
        } catch (IllegalArgumentException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Returns whether a try would succeed now. It takes nothing, so that may change at once. */
    public boolean isLockableHint(String domain) {
        return peek(Target.site(domain)).isEmpty();
    }

    /**
     * Takes a permit, with every option.
     *
     * @throws RefusedException if the request's timeout ran out
     * @throws InterruptedException if the thread is or gets interrupted; nothing is then held
     */
    public DomainLock lock(LockRequest request) throws RefusedException, InterruptedException {
        checkInterrupt();
        Outcome outcome = settleAtOnce(request);
        if (outcome == null) {
            outcome = Waits.park(poller, request);
        }
        if (outcome.refusal() != null) {
            throw new RefusedException(outcome.refusal());
        }
        return outcome.lockOrNull();
    }

    /**
     * Asks for a permit without blocking. The future fails with what {@link #lock} would throw.
     *
     * <p>Ending it early, as {@code cancel} and {@code orTimeout} do, withdraws the request and
     * leaks nothing. That holds for this future, not for stages derived from it. Its callbacks may
     * block without delaying other grants.
     */
    public CompletableFuture<DomainLock> lockAsync(LockRequest request) {
        try {
            Outcome outcome = settleAtOnce(request);
            return outcome == null ? Waits.future(poller, request)
                                   : Waits.complete(new CompletableFuture<>(), outcome);
        } catch (IllegalArgumentException | IllegalStateException | DomlockException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /**
     * Returns why a try that costs 1 would be refused now, or empty if it would not. It changes
     * nothing.
     *
     * @throws IllegalArgumentException for a site {@linkplain Target#at at an address}
     */
    public Optional<Refusal> peek(Target target) {
        if (target.reachedAt().isPresent()) {
            throw new IllegalArgumentException("cannot peek at " + target
                    + "; peek at the site alone, and then at Target.address()");
        }
        long[] result = new long[Native.RESULT_LENGTH];
        handle.run(dl -> Native.peek(dl, target.data, target.code(), result));
        return result[Native.RESULT_REASON] == 0 ? Optional.empty()
                                                 : Optional.of(Refusal.of(target, result));
    }

    private DomainLock tryOnce(Target site) {
        long permit = handle.tryAcquire(site.data);
        return permit == 0 ? null : leaks.track(permit, site, null);
    }

    private Outcome tryOnce(LockRequest request) {
        long[] result = new long[Native.RESULT_LENGTH];
        handle.run(dl -> Native.tryAcquireAny(dl, request.packed, request.targets.size(),
                request.flags, request.ttlNanos, request.priority, request.cost, result));
        return Outcome.of(result, request, leaks);
    }

    /** Tries. Returns null if the request got no permit, for a cause that it will wait out. */
    private Outcome settleAtOnce(LockRequest request) {
        boolean mayWait = request.timeoutNanos != 0;
        try {
            Outcome tried = tryOnce(request);
            return mayWait && tried.lock() == null ? null : tried;
        } catch (DomlockException e) {
            if (mayWait && request.has(Native.WAIT_FOR_ROOM)
                    && e.kind() == DomlockException.Kind.NO_ROOM) {
                return null;
            }
            throw e;
        }
    }

    private static void checkInterrupt() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    // ---- Pacing ----

    /**
     * Holds every process off a key, for up to 366 days. It never shortens a pause. The site "*"
     * stands for every site.
     */
    public void pause(Target target, Duration pause) {
        handle.run(dl -> Native.pause(dl, target.data, target.code(), Nanos.of(pause)));
    }

    /** Ends the pause of a key, and of a site's host. A pause of "*" ends only by that name. */
    public void resume(Target target) {
        handle.run(dl -> Native.resume(dl, target.data, target.code()));
    }

    /**
     * Raises a key's interval to {@code delay}, at most 24 hours, for the next {@code keep}, as
     * robots.txt's Crawl-delay asks. A zero delay forgets it. Given a {@link Target#host}, it binds
     * that host alone, with or without a rule for it.
     */
    public void learnDelay(Target target, Duration delay, Duration keep) {
        handle.run(dl -> Native.learnDelay(
                dl, target.data, target.code(), Nanos.of(delay), Nanos.of(keep)));
    }

    /** Does {@link DomainLock#report(int, Map)} for an answer that came with no lock at hand. */
    public void report(Target target, int status, Map<String, ? extends List<String>> headers) {
        var answer = new Answer(status, headers);
        handle.run(dl -> answer.report(dl, 0, target));
    }

    /** Does {@link DomainLock#reportFailure()} with no lock at hand. */
    public void reportFailure(Target target) {
        handle.run(dl -> Answer.NONE.report(dl, 0, target));
    }

    /**
     * Forgets all that reports and {@link #learnDelay} have taught about a key, and about a site's
     * host. That ends the pause of a dead site or of a used-up announced quota; any other stays.
     */
    public void forget(Target target) {
        handle.run(dl -> Native.forget(dl, target.data, target.code()));
    }

    /**
     * Returns the pause that a Retry-After header asks for, in seconds or as a date, up to
     * {@code cap}. A null or senseless header gives {@code fallback}, also capped.
     */
    public static Duration retryAfter(String header, Duration fallback, Duration cap) {
        NativeLoader.load();
        // The header is a stranger's, so it must not be able to make this throw.
        boolean legible = header != null && header.chars().allMatch(c -> c > 0 && c < 0x80);
        byte[] text = legible ? Text.cString(header, "the header") : null;
        return Duration.ofNanos(
                Native.retryAfter(text, Nanos.of(fallback), Nanos.atLeastZero(cap)));
    }

    // ---- Rules: a change is atomic, and blocks only behind another writer of rules ----

    /** Replaces all rules with these. After an exception nothing has changed. */
    public void loadRules(String text) {
        loadRules(Text.encode(text), Text.cString("rules", "origin"));
    }

    /** Replaces all rules with a file's (16 MiB at most). After an exception none has changed. */
    public void loadRules(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            // One byte too many is enough for the library to refuse the file.
            byte[] text = in.readNBytes(Native.RULES_MAX + 1);
            loadRules(text, Text.cString(file.toString(), "the file's name"));
        }
    }

    private void loadRules(byte[] text, byte[] origin) {
        handle.run(dl -> Native.loadRules(dl, text, origin));
        handle.warnOfRules(text, origin);
    }

    /** Adds one rule, such as "example.org limit=1", keeping the pattern's other settings. */
    public void setRule(String line) {
        handle.run(dl -> Native.setRule(dl, Text.cString(line, "the rule")));
        handle.warnOfRules(Text.encode(line), null);
    }

    /** Removes the rule with this pattern, and returns whether there was one. */
    public boolean removeRule(String pattern) {
        return handle.call(dl -> Native.removeRule(dl, Text.cString(pattern, "the pattern")));
    }

    /** Returns the rules as sorted text that loads back the same. */
    public String dumpRules() {
        return Text.decode(handle.call(Native::dumpRules));
    }

    // ---- Values: names of up to 255 bytes, data of up to 4,096 ----

    /** Returns a shared value, if there is one of this name. */
    public Optional<Value> getValue(String name) {
        return values.get(name);
    }

    /** Writes a shared value, and returns its version. */
    public long setValue(String name, byte[] data) {
        return values.set(name, data);
    }

    /** Writes a value that goes when this coordinator or its process does; returns its version. */
    public long setEphemeralValue(String name, byte[] data) {
        return values.setEphemeral(name, data);
    }

    /**
     * Writes a value only if it is at {@code version}, where 0 means absent. Returns the new
     * version, or empty if nothing was written.
     */
    public OptionalLong compareAndSetValue(String name, long version, byte[] data) {
        return values.compareAndSet(name, version, data);
    }

    /** Deletes a shared value, and returns whether there was one. */
    public boolean deleteValue(String name) {
        return values.delete(name);
    }

    // ---- Inspection ----

    /**
     * Returns the sites, raw keys and groups in use: held, waited on, resting, paused, slowed by
     * something learnt or with some quota used.
     */
    public List<KeyStatus> status() {
        return listKeys(null, 0, 0);
    }

    /** Returns what {@link #status()} does, and the hosts, addresses and total in use too. */
    public List<KeyStatus> statusWithScopes() {
        return listKeys(null, 0, Native.SCOPES_TOO);
    }

    /** Returns the status of a target's key, or of its group if it has one, in use or not. */
    public KeyStatus status(Target target) {
        return listKeys(target.data, target.code(), 0).get(0);
    }

    private List<KeyStatus> listKeys(byte[] target, int kind, int flags) {
        byte[] reply = handle.call(dl -> Native.listKeys(dl, target, kind, flags));
        return KeyStatus.readAll(new Reply(reply));
    }

    /** Returns the counts of each label, in order, those of members that have left too. */
    public List<LabelCounts> labels() {
        return LabelCounts.readAll(new Reply(handle.call(Native::listLabels)));
    }

    /** Returns a target's key and the settings that the rules give it. */
    public Description describe(Target target) {
        byte[] reply = handle.call(dl -> Native.describe(dl, target.data, target.code()));
        return Description.readAll(new Reply(reply), target).get(0);
    }

    /** Describes each key that a lock on a target needs: its own, then any host, address, total. */
    public List<Description> needs(Target target) {
        byte[] reply =
                handle.call(dl -> Native.listNeeds(dl, target.data, target.code(), target.address));
        return Description.readAll(new Reply(reply), target);
    }

    /**
     * Returns the node that owns a target's key, or its group if it has one. The answer does not
     * depend on the nodes' order, the machine, the language or the release.
     *
     * @throws IllegalArgumentException if there are no nodes, a name is empty or repeated, or the
     *     target is a scope's key
     */
    public String shard(Target target, Collection<String> nodes) {
        List<String> listed = List.copyOf(nodes);
        var names = new ByteArrayOutputStream();
        listed.forEach(node -> names.writeBytes(Text.cString(node, "a node's name")));
        int owner = handle.call(dl ->
                Native.shard(dl, target.data, target.code(), names.toByteArray(), listed.size()));
        return listed.get(owner);
    }
}
