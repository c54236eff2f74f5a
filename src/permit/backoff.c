/* SPDX-License-Identifier: MIT */
/*
 * Refusals steer the interval, and latency does not: at these limits it is mostly noise.
 *
 * An incident lengthens the interval by half, and each success shortens it by a level, so
 * a site that is pressed refuses about one request in 75. To cut as hard for each refusal
 * in a row would punish one full window many times over. They double a pause instead. That
 * pause is then spread over the requests that went through before it, which is how much too
 * fast they were. Without that, a quota of 100 a minute would never be learnt.
 */
#include "permit/backoff.h"

#define SPACING_LEAST (10 * MILLISECOND)
/* A permit that was held for longer may have served many requests. */
#define REQUEST_MOST SECOND
#define REFUSAL_PAUSE (250 * MILLISECOND)
#define OUTAGE_PAUSE SECOND
#define OUTAGE_PAUSE_MOST (300 * SECOND)

static int64_t doubled(int64_t ns, uint32_t times, int64_t most_ns)
{
	for (; times && ns < most_ns; times--)
		ns *= 2;
	return earlier(ns, most_ns);
}

/* How far apart the grants may have been, when nothing had been learnt. */
static int64_t first_spacing(const struct exchange *exchange)
{
	int64_t took_ns = earlier(exchange->took_ns, REQUEST_MOST);

	return later(took_ns / later(exchange->limit, 1), SPACING_LEAST);
}

static struct reaction pace_refused(struct pace *pace, const struct exchange *exchange)
{
	int64_t interval_ns = level_ns(pace_level(*pace, exchange->now)), pause_ns = 0;

	if (!interval_ns) {
		*pace = (struct pace){
			.successes = (uint32_t)earlier(exchange->grants, PACE_SUCCESSES_MOST)};
		interval_ns = first_spacing(exchange);
	}
	interval_ns = later(later(interval_ns, exchange->spacing_ns), SPACING_LEAST);
	if (pace->refusals) {
		pause_ns = doubled(later(REFUSAL_PAUSE, interval_ns), pace->refusals - 1,
		                   exchange->max_pause_ns);
		interval_ns += earlier(pause_ns / later(pace->successes, 1), interval_ns / 2);
	} else {
		interval_ns += interval_ns / 2;
	}
	pace->level = (uint32_t)earlier(level_at_least(interval_ns),
	                                level_at_most(exchange->max_pause_ns));
	pace->refusals += pace->refusals < PACE_REFUSALS_MOST;

	int64_t stated_ns = earlier(exchange->answer->wait_ns, exchange->max_pause_ns);

	pace->resumed_at = exchange->now + later(later(pause_ns, stated_ns), level_ns(pace->level));
	return (struct reaction){.is_incident = true, .pause_ns = pause_ns};
}

struct reaction pace_learn(struct pace *pace, const struct exchange *exchange)
{
	/* It went before the latest incident had been acted on, and so says nothing new. */
	if (exchange->sent_at < pace->resumed_at)
		return (struct reaction){0};
	if (exchange->answer->outcome == OUTCOME_REFUSAL)
		return pace_refused(pace, exchange);
	if (pace_level(*pace, exchange->now)) {
		if (pace->refusals)
			pace->refusals = pace->successes = 0;
		pace->successes += pace->successes < PACE_SUCCESSES_MOST;
		pace->level--;
	}
	return (struct reaction){0};
}

struct reaction outage_learn(struct outage *outage, const struct exchange *exchange)
{
	if (exchange->answer->outcome == OUTCOME_SUCCESS) {
		*outage = (struct outage){0};
		return (struct reaction){0};
	}
	/* Requests that were already on their way time out together. Only a probe counts. */
	if (outage->failures >= OUTAGE_FAILURES && exchange->sent_at < outage->until)
		return (struct reaction){0};
	outage->failures += outage->failures < OUTAGE_FAILURES_MOST;
	outage->until = exchange->now;
	if (outage->failures < OUTAGE_FAILURES)
		return (struct reaction){0};

	int64_t pause_ns = doubled(OUTAGE_PAUSE, outage->failures - OUTAGE_FAILURES,
	                           earlier(OUTAGE_PAUSE_MOST, exchange->max_pause_ns));

	outage->until += pause_ns;
	return (struct reaction){.is_incident = true, .pause_ns = pause_ns};
}

/*
 * Requests in flight are taken off every count, although the site may have counted them. An
 * answer that agrees with our own count of grants is taken for the newest, and only that one gives
 * any back. A lower count shows another user of the quota, and so ends all claim to them.
 *
 * Two resets that differ only by the site's rounding are the same one, and the earlier is
 * nearer the truth.
 */
struct reaction allowance_learn(struct allowance *allowance, const struct exchange *exchange,
                                uint32_t in_flight)
{
	const struct announcement *quota = &exchange->answer->quota;
	int64_t now = exchange->now, reset_ns = earlier(quota->reset_ns, exchange->max_pause_ns);
	struct allowance known = *allowance;

	if (known.has_probe || known.until <= now)
		*allowance = known = (struct allowance){0};
	if (quota->remaining < 0 || quota->remaining > ALLOWANCE_MOST || reset_ns <= 0)
		return (struct reaction){0};

	uint32_t left = (uint32_t)later(quota->remaining - in_flight, 0);
	uint32_t own_count = known.left + known.doubted;
	int64_t until = now + reset_ns;

	if (known.until && left > known.left && quota->remaining > own_count)
		return (struct reaction){0};
	if (known.until && quota->remaining < own_count)
		left = (uint32_t)earlier(left, known.left);
	if (known.until > until ? left >= known.left : known.until > until - quota->rounding_ns)
		until = known.until;
	*allowance = (struct allowance){.until = until, .left = left};
	if (known.until && quota->remaining >= own_count)
		allowance->doubted = (uint32_t)earlier(own_count - left, ALLOWANCE_DOUBTED_MOST);
	return (struct reaction){.pause_ns = quota->remaining ? 0 : until - now};
}
