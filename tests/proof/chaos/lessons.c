/* SPDX-License-Identifier: MIT */
#include "proof/chaos/lessons.h"

#include "proof/chaos/mixed.h"

#include <errno.h>
#include <string.h>

/* Every wait and reset is cut to MAX_PAUSE. */
static const struct reply {
	unsigned status;
	const char *headers;
	int times;
	bool states_wait;
} replies[] = {
	{200, "", 1, false},
	{200, "RateLimit-Remaining: 0\nRateLimit-Reset: 60", 1, false},
	{200, "RateLimit-Remaining: 2\nRateLimit-Reset: 60", 1, false},
	{200, "RateLimit-Remaining: 1000\nRateLimit-Reset: 60", 1, false}, /* beyond any rule */
	{429, "", 1, false},
	{503, "Retry-After: 60", 1, true},
	{0, "", 1, false},
	{0, "", 3, false},
};

/* The key that hears a report, or NO_KEY if that depends on the rules of the moment. */
static int hearer_of(const struct held *held)
{
	const struct needs *needs = &held->order.wishes[0].needs;
	bool has_host = needs->count > 1 && key_target(needs->keys[1])->kind == DOMLOCK_HOST;
	int key = needs->keys[has_host];

	return key == KEY_WWW_HOST || plan_is_groupable(key) ? NO_KEY : key;
}

void report_an_answer(struct hand *hand, const struct held *held)
{
	const struct reply *reply = &replies[roll(&hand->dice, sizeof(replies) / sizeof(*replies))];
	const struct domlock_answer answer = {.size = sizeof(answer),
	                                      .status = reply->status,
	                                      .headers = reply->headers,
	                                      .headers_length = strlen(reply->headers)};
	int64_t paused_until = time_now() + MAX_PAUSE;

	for (int i = 0; i < reply->times; i++) {
		int status = NEW_CALL(domlock_report)(hand->dl, held->permit, &answer);

		if (status == -ENOSPC)
			return;
		judge_loss(status, held->seat->sure_until);
		if (status)
			return;
	}
	if (reply->states_wait && hearer_of(held) != NO_KEY)
		raise_to(&witness->paused_until[hearer_of(held)], (uint64_t)paused_until);
	witness->sights[SAW_REPORT]++;
}

void learn_a_hosts_delay(struct hand *hand)
{
	const struct domlock_target *host =
		key_target(one_in(hand, 2) ? KEY_API_HOST : KEY_WWW_HOST);

	if (EXPECT(domlock_learn_delay(hand->dl, host, MS, MAX_PAUSE), -ENOSPC) == 0)
		witness->sights[SAW_HOST_DELAY]++;
}

int forget_key(domlock *dl, int key)
{
	return NEW_CALL(domlock_forget)(dl, key_target(key));
}
