// SPDX-License-Identifier: MIT
package domlock;

import java.util.List;

/**
 * What a lock that came of a {@link LockRequest} knows beyond a plain one.
 *
 * @param targets those that the permit is for
 * @param token the fencing token, or 0
 */
record Grant(List<Target> targets, long token) {}
