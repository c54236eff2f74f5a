// SPDX-License-Identifier: MIT
package domlock;

import java.nio.ByteBuffer;

/**
 * The calls into libdomlock; jni/ has the other half.
 *
 * <p>Text crosses as UTF-8 bytes, because JNI's own strings encode NUL and the supplementary
 * characters differently from every other member of the table. Failures are thrown from inside the
 * failing call: the library keeps the explanation per OS thread, and a virtual thread may be on
 * another one by its next call.
 */
final class Native {
    // The C half asserts that the constants it shares with domlock.h are equal.
    static final long FOREVER = -1;
    static final int RULES_MAX = 16 << 20;

    static final int SITE = 0;
    static final int RAW = 1;
    static final int GROUP = 2;
    static final int HOST = 4;
    static final int ADDRESS = 5;
    static final int TOTAL = 6;

    static final int PRIORITY_DEFAULT = 0;
    static final int PRIORITY_LOW = 1;
    static final int PRIORITY_NORMAL = 2;
    static final int PRIORITY_HIGH = 3;

    static final int EXISTING = 1;
    static final int READ_ONLY = 1 << 2;
    static final int ANY_OWNER = 1 << 3;
    static final int EXACT_HOST = 1 << 4;
    static final int SET_GROUP = 1 << 5;
    static final int NO_TABLE = 1 << 6;

    static final int TOKEN = 1;
    static final int WAIT_FOR_ROOM = 1 << 2;
    static final int ALL = 1 << 3;

    static final int SCOPES_TOO = 1 << 1;

    static final int EPHEMERAL = 1;
    static final int IF_VERSION = 1 << 1;

    static final int GATES = 64;
    /** In bytes. Nearly every URL fits. */
    static final int GATE_ROOM = 2048;

    // Places in the array that a request's result is written to.
    static final int RESULT_ID = 0;
    static final int RESULT_PERMIT = 1;
    static final int RESULT_INDEX = 2;
    static final int RESULT_REASON = 3;
    static final int RESULT_RETRY = 4;
    static final int RESULT_SCOPE = 5;
    static final int RESULT_WINDOW = 6;
    static final int RESULT_TOKEN = 7;
    static final int RESULT_LENGTH = 8;

    private Native() {}

    static native long open(byte[] table, int flags, byte[] label, int priority, long slotTimeout,
            byte[] rules, int format, int mode, int group, int maxKeys, int maxMembers,
            int maxLeases, int maxPlaces, int maxRules, int maxValues, byte[] suffixList,
            byte[] savedState);

    static native void save(long dl, byte[] path);

    static native void shutdown(long dl);

    static native void close(long dl);

    /** Returns the permit, or 0 if refused. */
    static native long tryAcquire(long dl, byte[] site);

    /** The same for the site that is in a gate's room. */
    static native long tryAcquireAtGate(long dl, int gate, int length);

    /** Returns the native memory of a {@link Gate}. */
    static native ByteBuffer gateRoom(int gate);

    static native void tryAcquireAny(long dl, byte[] targets, int count, int flags, long ttl,
            int priority, long cost, long[] result);

    static native void peek(long dl, byte[] target, int kind, long[] result);

    /** Returns the ticket. */
    static native long submit(long dl, byte[] targets, int count, int flags, long ttl, int priority,
            long cost, long timeout, long id);

    static native void charge(long dl, byte[] targets, int count, long cost);

    static native void cancel(long dl, long ticket);

    /** Blocks until there is a result. Returns that request's failure, if it had one. */
    static native RuntimeException awaitResult(long dl, long[] result);

    /** Returns whether the permit was held. */
    static native boolean release(long dl, long permit);

    static native void releaseAndPause(long dl, long permit, long pause);

    static native void renew(long dl, long permit, long ttl);

    /** Returns the time left, which is FOREVER without an expiry and 0 if it is not held. */
    static native long timeLeft(long dl, long permit);

    static native void pause(long dl, byte[] target, int kind, long pause);

    static native void resume(long dl, byte[] target, int kind);

    static native void learnDelay(long dl, byte[] target, int kind, long delay, long keep);

    /** The permit may be 0, or lost. */
    static native void report(long dl, long permit, byte[] target, int kind, int status,
            byte[] headers);

    static native void forget(long dl, byte[] target, int kind);

    static native long retryAfter(byte[] header, long fallback, long cap);

    static native void loadRules(long dl, byte[] text, byte[] origin);

    static native byte[] ruleWarnings(long dl, byte[] text, byte[] origin);

    static native void setRule(long dl, byte[] line);

    static native boolean removeRule(long dl, byte[] pattern);

    static native byte[] dumpRules(long dl);

    /** Returns the new version, or 0 if the value was not at the given one. */
    static native long setValue(long dl, byte[] name, byte[] data, int flags, long version,
            long fence);

    static native boolean deleteValue(long dl, byte[] name, long fence);

    /** Returns a {@link Reply}, which is empty if there is no such value. */
    static native byte[] getValue(long dl, byte[] name);

    /** Returns a {@link Reply}. */
    static native byte[] describe(long dl, byte[] target, int kind);

    /** Returns a {@link Reply}. The address is a C string, or empty for none. */
    static native byte[] listNeeds(long dl, byte[] target, int kind, byte[] address);

    /** Returns a {@link Reply} with the target's key, or with all in use if the target is null. */
    static native byte[] listKeys(long dl, byte[] target, int kind, int flags);

    /** Returns a {@link Reply}. */
    static native byte[] listLabels(long dl);

    /** Returns an index into the nodes, which are C strings laid end to end. */
    static native int shard(long dl, byte[] target, int kind, byte[] nodes, int count);

    /** Called by the C half, which names the kind because errno's numbers vary by machine. */
    private static RuntimeException failure(String kind, byte[] explanation) {
        String message = Text.decode(explanation);
        return switch (kind) {
            case "INVALID" -> new IllegalArgumentException(message);
            case "CLOSED" -> Handle.closed();
            default -> new DomlockException(DomlockException.Kind.valueOf(kind), message);
        };
    }
}
