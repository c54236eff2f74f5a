/* SPDX-License-Identifier: MIT */
#include "run/refusal.h"

#include "common/text.h"
#include "view/quota.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* NULL if the rules have dropped that scope since the refusal. */
static const struct domlock_description *find_key(const struct needs *needs, uint64_t scope)
{
	for (size_t i = 0; i < needs->count; i++)
		if (!scope || needs->keys[i].kind == scope)
			return &needs->keys[i];
	return NULL;
}

/* `status` lists a key that is in a group under the group's name, so both are given. */
static void name_key(const struct domlock_target *target, const struct domlock_description *key,
                     struct permit *permit)
{
	char *name = target_key_text(target, key);

	if (*key->group && key->kind != DOMLOCK_GROUP)
		text_append(&name, " (%s%s)", prefix_of_kind(DOMLOCK_GROUP), key->group);
	snprintf(permit->subject, sizeof(permit->subject), "%s", name);
	free(name);
}

static const struct domlock_window *find_window(const struct domlock_description *key,
                                                int64_t span_ns)
{
	for (size_t i = 0; key && i < quota_windows(key->rate); i++)
		if (key->rate[i].span_ns == span_ns)
			return &key->rate[i];
	return NULL;
}

static void word_state(const struct domlock_result *result, const struct domlock_window *window,
                       struct permit *permit)
{
	const char *still = result->status == -ETIMEDOUT ? "still " : "";
	const char *state = name_of_reason(result->reason);

	if (result->reason == DOMLOCK_FULL)
		snprintf(permit->why, sizeof(permit->why),
		         "found no room, as the table is %s%s; 'domlockctl status' shows whether "
		         "it needs more keys or leases (domlockctl create --keys, --leases)",
		         still, state);
	else if (window && result->retry_ns >= 0)
		snprintf(permit->why, sizeof(permit->why),
		         "%shas too little left of its quota of %" PRIu64
		         "/%s; enough is free in %s",
		         still, window->max, phrase_of_window(window->span_ns).text,
		         phrase_of_duration(result->retry_ns).text);
	else if (result->retry_ns > 0)
		snprintf(permit->why, sizeof(permit->why), "is %s%s; try again in %s", still, state,
		         phrase_of_duration(result->retry_ns).text);
	else if (result->reason == DOMLOCK_BLOCKED)
		snprintf(permit->why, sizeof(permit->why),
		         "is blocked by limit=0; 'domlockctl key --explain' shows the rule");
	else
		snprintf(permit->why, sizeof(permit->why),
		         "is %s%s; 'domlockctl status' shows who has it", still, state);
}

void refusal_word(const struct permit_request *request, const struct domlock_result *result,
                  struct permit *permit)
{
	const struct demand *demand = request->demand;
	const struct domlock_target *target = &demand->targets[result->index];
	struct needs needs;

	/* Afresh, as the rules may have changed during the wait. */
	must(target_needs(request->member, target, demand->addresses[result->index], &needs));

	const struct domlock_description *key = find_key(&needs, result->scope);

	if (key)
		name_key(target, key, permit);
	word_state(result, find_window(key, result->window_ns), permit);
}
