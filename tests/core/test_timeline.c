/* SPDX-License-Identifier: MIT */
/* The order of deadlines, timers and lanes, against a plain search. */
#include "wait/timeline.h"

#include "core/fixture.h"

#include <stdlib.h>

enum { THINGS = 200, TIMES = 40 };

static struct thing {
	int64_t time;
	int added_at;
	struct moment moment;
} things[THINGS];

static const struct thing *earliest(void)
{
	const struct thing *first = NULL;

	for (const struct thing *each = things; each < things + THINGS; each++)
		if (each->added_at &&
		    (!first || each->time < first->time ||
		     (each->time == first->time && each->added_at < first->added_at)))
			first = each;
	return first;
}

TEST(first_is_the_earliest_and_of_equals_the_oldest)
{
	struct timeline timeline = {0};
	unsigned seed = 1;

	for (int step = 1; step <= 20000; step++) {
		struct thing *thing = &things[rand_r(&seed) % THINGS];

		if (step % 5 == 0 && timeline.count)
			thing = timeline_first(&timeline, struct thing, moment);
		timeline_remove(&timeline, &thing->moment);
		thing->added_at = thing->added_at ? 0 : step;
		if (thing->added_at) {
			thing->time = rand_r(&seed) % TIMES;
			REQUIRE(timeline_reserve(&timeline, timeline.count + 1));
			timeline_add(&timeline, &thing->moment, thing->time);
		}

		const struct thing *first = earliest();

		assert_code(timeline_start(&timeline) == (first ? first->time : NEVER), true);
		assert_code(!first || timeline_first(&timeline, struct thing, moment) == first,
		            true);
	}
	timeline_clear(&timeline);
}
END_TEST
