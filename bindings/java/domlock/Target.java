// SPDX-License-Identifier: MIT
package domlock;

import java.util.Arrays;
import java.util.Optional;

/** What a lock is taken on: a site, a raw key, a rule group or a scope. Immutable. */
public final class Target {
    /** The namespace of a target. */
    public enum Kind {
        /** A URL, host name or address, under its registrable domain or else a {@link Scope}. */
        SITE,
        /** Bytes taken as given. */
        RAW,
        /** A rule group. */
        GROUP
    }

    /**
     * A further key that a request for a site needs, where the rules cover it. More may be added.
     * These are not {@link Kind}s, because programs switch over those with no default.
     */
    public enum Scope {
        /** The site's exact host: {@code host:} in the rules. */
        HOST(Native.HOST),
        /** The address at which the site is reached: {@code ip:} in the rules. */
        ADDRESS(Native.ADDRESS),
        /** The table's one key for all sites: {@code total:*} in the rules. */
        TOTAL(Native.TOTAL);

        private final int code;

        Scope(int code) {
            this.code = code;
        }

        /** From enum domlock_kind. */
        static Optional<Scope> of(long code) {
            for (Scope scope : values()) {
                if (scope.code == code) {
                    return Optional.of(scope);
                }
            }
            return Optional.empty();
        }
    }

    private static final int SHOWN_MAX = 200;
    private static final byte[] NO_ADDRESS = {};

    /** From enum domlock_kind. */
    private final int code;
    final byte[] data;
    /** A C string, or empty for none. */
    final byte[] address;
    final Details details;

    Target(int code, byte[] data) {
        this(code, data, NO_ADDRESS, Details.NONE);
    }

    private Target(int code, byte[] data, byte[] address, Details details) {
        this.code = code;
        this.data = data;
        this.address = address;
        this.details = details;
    }

    /** Returns the target for a URL, host name or address. */
    public static Target site(String site) {
        return new Target(Native.SITE, Text.encode(site));
    }

    /** Returns a raw key of 1 to 4,096 bytes. */
    public static Target raw(byte[] key) {
        return new Target(Native.RAW, key.clone());
    }

    /** Returns the raw key made of the text's UTF-8. */
    public static Target raw(String key) {
        return new Target(Native.RAW, Text.encode(key));
    }

    /** Returns the target for a rule group. */
    public static Target group(String name) {
        return new Target(Native.GROUP, Text.encode(name));
    }

    /** Returns the exact host of a URL or a name, for {@code host:} rules or a learnt delay. */
    public static Target host(String site) {
        return new Target(Native.HOST, Text.encode(site));
    }

    /** Returns the key that {@code ip:} rules give an IPv4 or IPv6 address. */
    public static Target address(String address) {
        return new Target(Native.ADDRESS, Text.encode(address));
    }

    /** Returns the key {@code total:*}. */
    public static Target total() {
        return new Target(Native.TOTAL, Text.encode("*"));
    }

    /**
     * Returns this site as reached at an IPv4 or IPv6 address, so that a lock on it obeys the
     * {@code ip:} rules too. The library does no DNS.
     *
     * @throws IllegalArgumentException if this was not made by {@link #site}
     */
    public Target at(String address) {
        if (code != Native.SITE) {
            throw new IllegalArgumentException("only a site can be given an address, not " + this);
        }
        return new Target(code, data, Text.cString(address, "the address"), Details.NONE);
    }

    /** Returns the target's namespace. That of a scope's key is {@code SITE}. */
    public Kind kind() {
        return switch (code) {
            case Native.RAW -> Kind.RAW;
            case Native.GROUP -> Kind.GROUP;
            default -> Kind.SITE;
        };
    }

    /** Returns the scope whose key this is; empty for a site, a raw key or a group. */
    public Optional<Scope> scope() {
        return Scope.of(code);
    }

    /** Returns the address that was given to {@link #at}, if any. */
    public Optional<String> reachedAt() {
        return address.length == 0
                ? Optional.empty()
                : Optional.of(Text.decode(Arrays.copyOf(address, address.length - 1)));
    }

    /** Returns the target as text. For a raw key that is not UTF-8, use {@link #bytes}. */
    public String name() {
        return Text.decode(data);
    }

    /** Returns a copy of the target's bytes. */
    public byte[] bytes() {
        return data.clone();
    }

    int code() {
        return code;
    }

    Target with(Details details) {
        return details.equals(this.details) ? this : new Target(code, data, address, details);
    }

    /** Compares spellings: two URLs of one site are different targets with one key. */
    @Override
    public boolean equals(Object other) {
        return other instanceof Target that && code == that.code && Arrays.equals(data, that.data)
                && Arrays.equals(address, that.address);
    }

    @Override
    public int hashCode() {
        return 31 * (Arrays.hashCode(data) + Arrays.hashCode(address)) + code;
    }

    /** Returns one short line that is fit for a log: no control characters and no password. */
    @Override
    public String toString() {
        String shown = switch (code) {
            case Native.RAW -> "raw:" + name();
            case Native.GROUP -> "group:" + name();
            case Native.HOST -> "host:" + nameWithoutPassword();
            case Native.ADDRESS -> "ip:" + name();
            case Native.TOTAL -> "total:" + name();
            default -> nameWithoutPassword() + reachedAt().map(text -> " at " + text).orElse("");
        };
        var line = new StringBuilder();
        shown.codePoints().limit(SHOWN_MAX).forEach(point -> line.append(
                Character.isISOControl(point) ? String.format("\\x%02x", point)
                                              : Character.toString(point)));
        return shown.codePointCount(0, shown.length()) > SHOWN_MAX ? line + "..." : line.toString();
    }

    private String nameWithoutPassword() {
        return name().replaceFirst("^([^/?#@]*//)?[^/?#]*@", "$1");
    }
}
