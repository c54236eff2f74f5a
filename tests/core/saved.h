/* SPDX-License-Identifier: MIT */
/* Saving and restoring, for the tests that run on a clock that they move and reboot. */
#ifndef TESTS_SAVED_H
#define TESTS_SAVED_H

#include "core/answers.h"

#define HOST "example.com"
#define UPTIME (20 * SECOND) /* when the table is restored */

static inline const char *state_path(void)
{
	static char path[256];

	snprintf(path, sizeof(path), "%s/state", test_directory());
	return path;
}

static inline void save_and_remove(domlock *dl)
{
	assert_ok(domlock_save(dl, state_path(), 0));
	finish(dl);
	assert_ok(domlock_remove(NULL, 0));
}

#define RESTORE(out, ...) restore((struct domlock_options){.size = 0, __VA_ARGS__}, out)

static inline int restore(struct domlock_options options, domlock **out)
{
	options.size = sizeof(options);
	options.saved_state = state_path();
	options.rules_length = options.rules ? strlen(options.rules) : 0;
	return domlock_open(NULL, &options, out);
}

/* The wall clock moves by `down_ns`, which is negative if it is set back. */
static inline domlock *reboot(domlock *dl, int64_t down_ns)
{
	save_and_remove(dl);
	clock_reboot(UPTIME, down_ns);
	assert_ok(RESTORE(&dl));
	return dl;
}

static inline int64_t wait_for(domlock *dl, const struct domlock_target *target)
{
	struct domlock_result result = {.size = sizeof(result)};

	return domlock_peek(dl, target, &result) == 0 ? 0 : result.retry_ns;
}

static inline void visit(domlock *dl, const struct domlock_target *target, uint64_t cost)
{
	assert_ok(domlock_release(dl, granted(dl, REQUEST(target, .cost = cost))));
}

static inline uint64_t write_value(domlock *dl, const char *name)
{
	uint64_t version;

	assert_ok(domlock_value_set(dl, name, "x", 1, NULL, &version));
	return version;
}

#endif
