// SPDX-License-Identifier: MIT
package domlock;

/** A failure of the table or the system. The message is the library's explanation. */
public final class DomlockException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The failures that a program may want to tell apart. More may be added. */
    public enum Kind {
        /** A file or folder is missing, or the table is and was not to be created. */
        NOT_FOUND,
        /** No permission, or the table is another user's. */
        DENIED,
        /** The file is not a table or a whole saved state, or is of an unknown format. */
        NOT_A_TABLE,
        /** There is no room in the table, for it, or on the disk that it is saved to. */
        NO_ROOM,
        /** The table was removed or replaced: close the coordinator and open another. */
        REMOVED,
        /** The table is damaged. */
        DAMAGED,
        /** The call writes, and the coordinator is read-only. */
        READ_ONLY,
        /** The lock is not held: it was closed, expired or revoked. */
        STALE,
        /** Anything else; see the message. */
        OTHER
    }

    /** What went wrong. */
    private final Kind kind;

    DomlockException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    /** Returns what went wrong. */
    public Kind kind() {
        return kind;
    }
}
