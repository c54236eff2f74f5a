// SPDX-License-Identifier: MIT
package domlock;

import java.util.ArrayList;
import java.util.List;

/**
 * The counts of all the members that have had one label.
 *
 * @param label the label
 * @param grants the permits that they were granted
 * @param refusals the sites' refusals that they reported
 * @param failures the failures that they reported
 */
public record LabelCounts(String label, long grants, long refusals, long failures) {
    static List<LabelCounts> readAll(Reply reply) {
        var labels = new ArrayList<LabelCounts>();
        while (reply.hasMore()) {
            labels.add(
                    new LabelCounts(reply.text(), reply.number(), reply.number(), reply.number()));
        }
        return List.copyOf(labels);
    }
}
