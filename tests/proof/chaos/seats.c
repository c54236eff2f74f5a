/* SPDX-License-Identifier: MIT */
#include "proof/chaos/seats.h"

#include <inttypes.h>

enum { SEATS_PER_PROCESS = THREADS * SEATS_PER_THREAD, SEATS = WORKERS * SEATS_PER_PROCESS };
enum { PERMITS_IN_AN_ENTRY = 3 };

/* The keys of each permit that was held at one moment. */
struct holders {
	struct needs of[SEATS];
	int count;
};

struct span {
	uint64_t first, last; /* epochs */
};

struct prior seats_prior(const struct needs *needs)
{
	struct prior prior = {.epoch = witness->epoch_loaded, .needs = *needs};

	for (int i = 0; i < needs->count; i++) {
		prior.of[i].token = witness->tokens[needs->keys[i]];
		prior.of[i].paused_until = (int64_t)witness->paused_until[needs->keys[i]];
	}
	return prior;
}

static struct seat *seat_at(int index)
{
	return &witness->posts[index / SEATS_PER_PROCESS]
	                .seats[index / SEATS_PER_THREAD % THREADS][index % SEATS_PER_THREAD];
}

static void seat_fill(struct seat *seat, const struct needs *held, int64_t sure_until)
{
	for (int i = 0; i < held->count; i++)
		seat->keys[i] = (uint8_t)held->keys[i];
	seat->key_count = (uint8_t)held->count;
	seat->sure_until = sure_until;
	seat->tag = ++witness->serial;
}

/* A seat that is the same before and after the moment was filled at it. False if `own` was not. */
static bool find_holders(const struct seat *own, struct holders *out)
{
	uint64_t tags[SEATS];
	bool has_own = false;

	for (int i = 0; i < SEATS; i++)
		tags[i] = seat_at(i)->tag;

	int64_t moment = time_now();

	out->count = 0;
	for (int i = 0; i < SEATS; i++) {
		const struct seat *seat = seat_at(i);
		struct needs *held = &out->of[out->count];

		if (!tags[i])
			continue;
		held->count = seat->key_count;
		for (int at = 0; at < held->count; at++)
			held->keys[at] = seat->keys[at];
		/* The tag last, so that all the rest is known to be this holder's. */
		if (moment < seat->sure_until && !witness->posts[i / SEATS_PER_PROCESS].is_doomed &&
		    seat->tag == tags[i]) {
			out->count++;
			has_own |= seat == own;
		}
	}
	return has_own;
}

static int laxest_limit(int key, struct span span)
{
	return plan_laxest_limit(key, span.first, span.last);
}

static bool stays_grouped(int key, struct span span)
{
	for (uint64_t epoch = span.first; epoch <= span.last; epoch++)
		if (!plan_is_grouped(key, epoch))
			return false;
	return true;
}

/* A permit counts once, however many of its keys are in the group. */
static int count_holders(const struct holders *holders, int key, const struct span *group_span)
{
	int count = 0;

	for (const struct needs *held = holders->of; held < holders->of + holders->count; held++) {
		bool counts = false;

		for (int i = 0; i < held->count && !counts; i++)
			counts = group_span ? stays_grouped(held->keys[i], *group_span)
			                    : held->keys[i] == key;
		count += counts;
	}
	return count;
}

static enum sight sight_of_full(int key)
{
	switch (key_target(key)->kind) {
	case DOMLOCK_HOST:
		return SAW_FULL_HOST;
	case DOMLOCK_ADDRESS:
		return SAW_FULL_ADDRESS;
	case DOMLOCK_TOTAL:
		return SAW_FULL_TOTAL;
	default:
		return SAW_FULL_KEY;
	}
}

/*
 * The last of the holders to be granted was granted within the span, since the
 * caller is one of them, and found all the others there. Returns the limit.
 */
static int judge_count(int key, const struct holders *holders, struct span span)
{
	int limit = laxest_limit(key, span), alone = count_holders(holders, key, NULL);
	int count = stays_grouped(key, span) ? count_holders(holders, key, &span) : alone;

	if (count > limit)
		complain("%s has %d holders (%d with its group) and a limit of %d in epochs "
		         "%" PRIu64 " to %" PRIu64,
		         key_name(key), alone, count, limit, span.first, span.last);
	if (count == limit)
		witness->sights[count > alone ? SAW_FULL_GROUP : sight_of_full(key)]++;
	if (count > PERMITS_IN_AN_ENTRY)
		witness->sights[SAW_BLOCK]++;
	return limit;
}

static void judge_token(int key, uint64_t token, uint64_t floor)
{
	if (token && token <= floor)
		complain("%s had the token %" PRIu64 " after %" PRIu64, key_name(key), token,
		         floor);
	raise_to(&witness->tokens[key], token);
}

void seats_note_grant(struct seat *seat, const struct prior *prior, uint64_t token,
                      int64_t sure_until)
{
	struct span span = {prior->epoch, witness->epoch_begun};
	uint64_t prior_tokens[NEEDS_MAX], latest_tokens[NEEDS_MAX];
	struct needs held = {.count = 0};
	struct holders holders;
	int64_t now = time_now();

	for (int i = 0; i < prior->needs.count; i++) {
		int key = prior->needs.keys[i], limit = laxest_limit(key, span);

		if (limit != UNCOVERED && now < prior->of[i].paused_until)
			complain("%s was granted during a pause", key_name(key));
		/* A scope does not count those who were granted while it had no limit. */
		if (limit >= UNLIMITED)
			continue;
		prior_tokens[held.count] = prior->of[i].token;
		latest_tokens[held.count] = witness->tokens[key];
		held.keys[held.count++] = key;
	}
	seat_fill(seat, &held, sure_until);

	bool is_sure = find_holders(seat, &holders);

	span.last = witness->epoch_begun;
	/* Under a limit of 1 nobody was granted after us, so every token yet seen came before. */
	for (int i = 0; i < held.count; i++)
		judge_token(held.keys[i], token,
		            is_sure && judge_count(held.keys[i], &holders, span) == 1
		                    ? latest_tokens[i]
		                    : prior_tokens[i]);
}
