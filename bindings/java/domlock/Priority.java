// SPDX-License-Identifier: MIT
package domlock;

/**
 * Which waiting request goes first, within a coordinator and across all processes. Each step up is
 * a head start of three seconds, so a low priority is never starved.
 *
 * @see LockRequest#withPriority
 * @see TableOptions#priority
 */
public enum Priority {
    /** For work that can give way, such as a bulk crawl. */
    LOW(Native.PRIORITY_LOW),
    /** The default. */
    NORMAL(Native.PRIORITY_NORMAL),
    /** For work that someone is waiting for. */
    HIGH(Native.PRIORITY_HIGH);

    /** From enum domlock_priority. */
    final int code;

    Priority(int code) {
        this.code = code;
    }
}
