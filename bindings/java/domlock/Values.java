// SPDX-License-Identifier: MIT
package domlock;

import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The table's values, for a coordinator or for a lock.
 *
 * @param fence the permit that must be held for a write to count
 */
record Values(Handle handle, long fence) {
    static final long NO_FENCE = 0;

    Optional<Value> get(String name) {
        var reply = new Reply(handle.call(dl -> Native.getValue(dl, encode(name))));
        return reply.hasMore() ? Optional.of(new Value(reply.number(), reply.bytes()))
                               : Optional.empty();
    }

    long set(String name, byte[] data) {
        return write(name, data, 0, 0);
    }

    long setEphemeral(String name, byte[] data) {
        return write(name, data, Native.EPHEMERAL, 0);
    }

    OptionalLong compareAndSet(String name, long version, byte[] data) {
        long written = write(name, data, Native.IF_VERSION, version);
        return written == 0 ? OptionalLong.empty() : OptionalLong.of(written);
    }

    boolean delete(String name) {
        return handle.call(dl -> Native.deleteValue(dl, encode(name), fence));
    }

    private long write(String name, byte[] data, int flags, long version) {
        Objects.requireNonNull(data, "data");
        return handle.call(dl -> Native.setValue(dl, encode(name), data, flags, version, fence));
    }

    private static byte[] encode(String name) {
        return Text.cString(name, "the value's name");
    }
}
