/* SPDX-License-Identifier: MIT */
#include "permit/lessons.h"

#define INTERVAL_LEAST MILLISECOND
/* An interval halves in this time with no incident, or in so many of itself if that is longer. */
#define HALF_LIFE (600 * SECOND)
enum { INTERVALS_PER_HALF_LIFE = 16 };

/* Failures and allowances mean nothing this long after their time. */
#define MEMORY (3600 * SECOND)
/* A probe of an allowance holds up the others for no longer, since it may never be reported. */
#define PROBE_PATIENCE (2 * SECOND)

enum {
	SUCCESSES_BITS = 6,
	REFUSALS_BITS = 4,
	PACE_BITS = LEVEL_BITS + REFUSALS_BITS + SUCCESSES_BITS,
	OUTAGE_BITS = PACE_BITS,
	DOUBTED_SHIFT = 18,
	ALLOWANCE_BITS = DOUBTED_SHIFT + 3,
};

struct pace pace_of_word(uint64_t value)
{
	uint64_t fields = lesson_fields(value, PACE_BITS);

	return (struct pace){
		.resumed_at = lesson_time(value, PACE_BITS),
		.level = (uint32_t)(fields >> (REFUSALS_BITS + SUCCESSES_BITS)),
		.refusals = fields >> SUCCESSES_BITS & PACE_REFUSALS_MOST,
		.successes = fields & PACE_SUCCESSES_MOST,
	};
}

uint64_t word_of_pace(struct pace pace)
{
	return word_of_lesson(pace.resumed_at, PACE_BITS,
	                      (pace.level << REFUSALS_BITS | pace.refusals) << SUCCESSES_BITS |
	                              pace.successes);
}

uint32_t pace_level(struct pace pace, int64_t now)
{
	int64_t half_life_ns = later(HALF_LIFE, INTERVALS_PER_HALF_LIFE * level_ns(pace.level));
	int64_t level = pace.level - later(now - pace.resumed_at, 0) / (half_life_ns / LEVEL_STEPS);

	return level < level_at_most(INTERVAL_LEAST) ? 0 : (uint32_t)level;
}

struct outage outage_of_word(uint64_t value, int64_t now)
{
	struct outage outage = {lesson_time(value, OUTAGE_BITS),
	                        lesson_fields(value, OUTAGE_BITS) & OUTAGE_FAILURES_MOST};

	return now - outage.until < MEMORY ? outage : (struct outage){0};
}

uint64_t word_of_outage(struct outage outage)
{
	return word_of_lesson(outage.until, OUTAGE_BITS, outage.failures);
}

struct allowance allowance_of_word(uint64_t value, int64_t now)
{
	uint64_t fields = lesson_fields(value, ALLOWANCE_BITS);
	struct allowance allowance = {
		.until = lesson_time(value, ALLOWANCE_BITS),
		.left = fields >> 1 & ALLOWANCE_MOST,
		.has_probe = fields & 1,
		.doubted = (uint32_t)(fields >> DOUBTED_SHIFT),
	};

	return now - allowance.until < (allowance.has_probe ? 0 : MEMORY) ? allowance
	                                                                  : (struct allowance){0};
}

uint64_t word_of_allowance(struct allowance allowance)
{
	return word_of_lesson(allowance.until, ALLOWANCE_BITS,
	                      allowance.doubted << DOUBTED_SHIFT | allowance.left << 1 |
	                              allowance.has_probe);
}

void lessons_read(const struct table *table, const struct entry_ref *ref, int64_t now,
                  struct lessons *out)
{
	if (!(out->annex = annex_find(table, ref)))
		return;

	struct pace pace = pace_of_word(atomic_load(&out->annex[ANNEX_PACE]));
	struct outage outage = outage_of_word(atomic_load(&out->annex[ANNEX_OUTAGE]), now);

	out->allowance_value = atomic_load(&out->annex[ANNEX_ALLOWANCE]);
	out->allowance = allowance_of_word(out->allowance_value, now);
	out->interval_ns = level_ns(pace_level(pace, now));
	out->rest_until = pace.resumed_at;
	out->failures = outage.failures;
	out->paused_until =
		later(allowance_paused_until(out->allowance), outage_paused_until(outage));
	out->one_at_a_time_until = out->allowance.has_probe ? out->allowance.until : 0;
	out->probes_since = 0;
	if (outage.failures >= OUTAGE_FAILURES) {
		out->one_at_a_time_until = later(out->one_at_a_time_until, outage.until + MEMORY);
		out->probes_since = outage.until;
	}
}

bool allowance_take(shm_word *word, uint64_t value, int64_t now)
{
	struct allowance allowance = allowance_of_word(value, now);

	if (!allowance.until || allowance.has_probe)
		return atomic_load(word) == value;
	if (allowance.left)
		allowance.left--;
	else
		allowance = (struct allowance){.until = now + PROBE_PATIENCE, .has_probe = true};
	/* Commit. Dying after it uses up a grant with no request, which errs on the strict side. */
	return shm_swap(word, value, word_of_allowance(allowance));
}

bool lesson_swap(const struct table *table, const struct entry_ref *ref, shm_word *word,
                 uint64_t seen, uint64_t wanted)
{
	return entry_has_same_name(ref) &&
	       (wanted ? shm_swap(word, seen, wanted) : word_clear(table, word, seen));
}

/* Brings a lesson's time forward to now, unless it is past or has any of these fields. */
static bool end_wait(const struct table *table, const struct entry_ref *ref, shm_word *word,
                     int bits, uint64_t unless_any_of)
{
	while (entry_has_same_name(ref)) {
		uint64_t seen = atomic_load(word), fields = lesson_fields(seen, bits);
		int64_t now = table_now(table);

		if (lesson_time(seen, bits) <= now || fields & unless_any_of)
			break;
		if (lesson_swap(table, ref, word, seen, word_of_lesson(now, bits, fields)))
			return true;
	}
	return false;
}

bool lessons_resume(const struct table *table, const struct entry_ref *ref)
{
	shm_word *annex = entry_has_hint(ref, HINT_HAS_LESSONS) ? annex_find(table, ref) : NULL;
	bool had_wait = false;

	if (annex) {
		had_wait |= end_wait(table, ref, &annex[ANNEX_PACE], PACE_BITS, 0);
		had_wait |= end_wait(table, ref, &annex[ANNEX_OUTAGE], OUTAGE_BITS, 0);
		/* Only an allowance with nothing left, and no probe, is a pause. */
		had_wait |= end_wait(table, ref, &annex[ANNEX_ALLOWANCE], ALLOWANCE_BITS,
		                     BITS(DOUBTED_SHIFT));
	}
	return had_wait;
}

void lessons_forget(const struct table *table, const struct entry_ref *ref)
{
	shm_word *annex = entry_has_hint(ref, HINT_HAS_LESSONS) ? annex_find(table, ref) : NULL;

	for (int which = ANNEX_PACE; annex && which <= ANNEX_CULPRIT; which++)
		while (entry_has_same_name(ref) &&
		       !lesson_swap(table, ref, &annex[which], atomic_load(&annex[which]), 0))
			;
}
