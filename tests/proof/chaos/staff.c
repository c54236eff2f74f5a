/* SPDX-License-Identifier: MIT */
/* The one writer of rules, and the inspector. */
#include "core/fixture.h"
#include "proof/chaos/mixed.h"
#include "proof/chaos/operator.h"
#include "proof/chaos/roles.h"

#include <inttypes.h>

void run_ruler(struct post *post, struct dice dice)
{
	domlock *dl = plan_is_extended() ? operator_open("ruler") : child_open("ruler");

	for (;; post->steps[0]++) {
		uint64_t epoch = ++witness->epoch_begun;

		EXPECT(plan_load(dl, epoch, true), 0);
		witness->epoch_loaded = epoch;
		if (roll(&dice, 16) == 0)
			EXPECT(domlock_sweep(dl, NULL), 0);
		if (plan_is_extended() && roll(&dice, 8) == 0)
			operator_visit(&dice);
		nap(roll(&dice, 4 * MS));
	}
}

static void judge_counter(const char *name, uint64_t before, uint64_t after)
{
	if (after < before)
		complain("the counter %s fell from %" PRIu64 " to %" PRIu64, name, before, after);
}

static void judge_counters(const struct domlock_stats *before, const struct domlock_stats *after)
{
#define JUDGE(field) judge_counter(#field, before->field, after->field)
	JUDGE(rules_generation);
	JUDGE(grants);
	JUDGE(refused_busy);
	JUDGE(refused_resting);
	JUDGE(refused_paused);
	JUDGE(refused_blocked);
	JUDGE(timeouts);
	JUDGE(reclaimed);
	JUDGE(expired);
	JUDGE(revoked);
	JUDGE(recycled);
	JUDGE(full);
	JUDGE(wait.sum_us);
	JUDGE(hold.sum_us);
	for (int i = 0; i < DOMLOCK_BUCKETS; i++) {
		JUDGE(wait.counts[i]);
		JUDGE(hold.counts[i]);
	}
#undef JUDGE
}

static void on_problem(const char *problem, const char *cure, void *context)
{
	(void)cure, (void)context;
	complain("domlock_check: %s", problem);
}

static void judge_lessons(const struct domlock_key_info *key)
{
	if (key->learnt_interval_ns > MAX_PAUSE)
		complain("\"%s\" has learnt an interval beyond its max_pause", key->name);
	witness->sights[SAW_LEARNT_INTERVAL] += key->learnt_interval_ns != 0;
	witness->sights[SAW_ALLOWANCE] += key->allowance >= 0;
	witness->sights[SAW_OUTAGE] += key->failures >= 3;
}

static int on_key(const struct domlock_key_info *key, void *context)
{
	(void)context;
	/* Release 1.0 has none of those fields. */
	if (plan_is_extended())
		judge_lessons(key);
	if (!key_is_known(key->kind, key->name, key->name_length, key->full_length))
		complain("a listing has the key \"%s\", which nobody uses", key->name);
	return 0;
}

static int on_label(const struct domlock_label_info *info, void *context)
{
	(void)context;
	if (strncmp(info->label, WORKER_LABEL, strlen(WORKER_LABEL)) == 0)
		witness->sights[SAW_LABEL]++;
	else if (info->refusals || info->failures)
		complain("\"%s\" is counted with a worker's reports", info->label);
	return 0;
}

static int on_value(const struct domlock_value_info *value, void *context)
{
	(void)context;
	judge_value(value->name, value->data, value->length);
	return 0;
}

static void inspect(domlock *dl)
{
	uint64_t listed = plan_is_extended() ? DOMLOCK_SCOPES_TOO : 0;

	EXPECT(domlock_check(dl, on_problem, NULL), 0);
	EXPECT(domlock_list_keys(dl, NULL, listed, on_key, NULL), 0);
	EXPECT(domlock_list_values(dl, on_value, NULL), 0);
}

static void inspect_labels_and_a_copy(domlock *dl)
{
	EXPECT(NEW_CALL(domlock_list_labels)(dl, on_label, NULL), 0);

	domlock *copy = operator_copy_table(dl);

	inspect(copy);
	domlock_close(copy);
}

void run_auditor(struct post *post, struct dice dice)
{
	const struct domlock_options options = {.size = sizeof(options),
	                                        .flags = DOMLOCK_READ_ONLY};
	struct domlock_stats before = {0}, after = {.size = sizeof(after)};
	domlock *dl;

	EXPECT(domlock_open(NULL, &options, &dl), 0);
	for (;; post->steps[0]++) {
		inspect(dl);
		/* Seldom, as it is slow, but every run must have one. */
		if (plan_is_extended() && (roll(&dice, 128) == 0 || !witness->sights[SAW_RESTORE]))
			inspect_labels_and_a_copy(dl);
		EXPECT(domlock_get_stats(dl, &after), 0);
		judge_counters(&before, &after);
		before = after;
		witness->sights[SAW_AUDIT]++;
		if (roll(&dice, 4) == 0)
			nap(roll(&dice, MS));
	}
}
