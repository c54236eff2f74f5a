// SPDX-License-Identifier: MIT
package domlock;

import java.nio.file.Path;
import java.time.Duration;

/**
 * How to open a table. Each method changes this object and returns it. From {@link #rules} on, they
 * apply only if the open creates the table.
 */
public final class TableOptions {
    private byte[] table;
    private byte[] label;
    private byte[] rules;
    private byte[] suffixList;
    private byte[] savedState;
    private int flags;
    private int priority = Native.PRIORITY_DEFAULT;
    private long slotTimeoutNanos;
    private int format;
    private int mode;
    private int group;
    private int maxKeys;
    private int maxMembers;
    private int maxLeases;
    private int maxPlaces;
    private int maxRules;
    private int maxValues;

    /** Starts from the defaults: {@code $DOMLOCK_TABLE} or "default", created if it is missing. */
    public TableOptions() {}

    /** Chooses the table: a name, or a path on a tmpfs if it has a slash. */
    public TableOptions table(String nameOrPath) {
        table = Text.cString(nameOrPath, "the table's name");
        return this;
    }

    /** Names this member in status listings, in at most 63 bytes. */
    public TableOptions label(String text) {
        label = Text.cString(text, "the label");
        return this;
    }

    /** Sets the priority of this member's requests that name none; the default is NORMAL. */
    public TableOptions priority(Priority priority) {
        this.priority = priority.code;
        return this;
    }

    /**
     * Waits this long for a member slot when all are taken, before failing with {@link
     * DomlockException.Kind#NO_ROOM}; the default is zero. The wait is in native code, so an
     * interrupt does not end it, and it pins a virtual thread.
     */
    public TableOptions slotTimeout(Duration timeout) {
        slotTimeoutNanos = Nanos.atLeastZero(timeout);
        return this;
    }

    /** Forbids creating the table, so that a forgotten mount fails. */
    public TableOptions existing() {
        return flag(Native.EXISTING);
    }

    /** Opens for inspection only, without joining or creating the table. */
    public TableOptions readOnly() {
        return flag(Native.READ_ONLY);
    }

    /** Accepts a table that was found by name and belongs to another user. */
    public TableOptions anyOwner() {
        return flag(Native.ANY_OWNER);
    }

    /** Opens a private, empty, read-only table, which is enough to describe and shard targets. */
    public TableOptions noTable() {
        return flag(Native.NO_TABLE);
    }

    /** Gives the contents of a rule file; the default is the file {@code $DOMLOCK_RULES}. */
    public TableOptions rules(String text) {
        rules = Text.encode(text);
        return this;
    }

    /**
     * Makes the table from a file that {@link DomainCoordinator#save} wrote. The options that are
     * set override the file's, and the others come from it.
     */
    public TableOptions savedState(Path file) {
        savedState = Text.path(file);
        return this;
    }

    /**
     * Names the Public Suffix List; the default is {@code $DOMLOCK_SUFFIX_LIST}, or else the
     * system's or the standalone jar's.
     */
    public TableOptions suffixList(Path file) {
        suffixList = Text.path(file);
        return this;
    }

    /**
     * Sets the table's format; the default is 2. Release 1.0 can share only format 1, which has no
     * scopes, quotas or locks on several targets.
     */
    public TableOptions format(int number) {
        format = positive(number, "format");
        return this;
    }

    /** Keys sites by host, and not by registrable domain. */
    public TableOptions exactHost() {
        return flag(Native.EXACT_HOST);
    }

    /** Sets the permissions of the table's file, such as {@code 0660}; the default is 0600. */
    public TableOptions mode(int permissions) {
        mode = positive(permissions, "mode");
        return this;
    }

    /** Sets the numeric group of the table's file. */
    public TableOptions group(int gid) {
        group = gid;
        return flag(Native.SET_GROUP);
    }

    /** Makes room for this many keys in use at once; the default is 100,000. */
    public TableOptions maxKeys(int count) {
        maxKeys = positive(count, "maxKeys");
        return this;
    }

    /** Makes room for this many members; the default is 256. */
    public TableOptions maxMembers(int count) {
        maxMembers = positive(count, "maxMembers");
        return this;
    }

    /** Makes room for this many permits held, one for each key of a lock; by default 16,384. */
    public TableOptions maxLeases(int count) {
        maxLeases = positive(count, "maxLeases");
        return this;
    }

    /** Makes room for this many places in line, one per member and key; the default is 16,384. */
    public TableOptions maxPlaces(int count) {
        maxPlaces = positive(count, "maxPlaces");
        return this;
    }

    /** Makes room for this many rules; the default is 10,000. */
    public TableOptions maxRules(int count) {
        maxRules = positive(count, "maxRules");
        return this;
    }

    /** Makes room for this many values; the default is 256. */
    public TableOptions maxValues(int count) {
        maxValues = positive(count, "maxValues");
        return this;
    }

    Handle open() {
        NativeLoader.load();
        var handle = new Handle(Native.open(table, flags, label, priority, slotTimeoutNanos, rules,
                format, mode, group, maxKeys, maxMembers, maxLeases, maxPlaces, maxRules,
                maxValues, suffixList, savedState));
        if (rules != null) {
            handle.warnOfRules(rules, Text.cString("rules", "origin"));
        }
        return handle;
    }

    private TableOptions flag(int flag) {
        flags |= flag;
        return this;
    }

    /** The library would take 0 for its default, and a negative number for a huge one. */
    private static int positive(int number, String name) {
        if (number <= 0) {
            throw new IllegalArgumentException(name + " must be positive, not " + number);
        }
        return number;
    }
}
