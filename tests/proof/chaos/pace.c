/* SPDX-License-Identifier: MIT */
/*
 * A grant's time is known only to lie within its call, and a permit's return only to come after
 * its release began, its time to live ran out, or its process was doomed. So:
 *
 *  - Two grants break an interval if they do so wherever in their calls they were.
 *  - A permit takes up room from its grant to the end of its rest. Of those that surely did so
 *    when a call returned, the last to be granted must have counted all the others.
 *
 * Each stay is judged by the shortest pacing since its call began. Under that it was timed, and no
 * recycler could forget it. A stay that is overwritten, or that a kill kept from being written,
 * only goes unjudged.
 */
#include "proof/chaos/pace.h"

#include <inttypes.h>

/* A copy of a stay. */
struct sighting {
	uint64_t epoch;
	int64_t start, end, sure_until, held_ns;
};

/* Of the permits that took up room when a call returned. */
struct crowd {
	int count;
	int count_if_doubled; /* had every rest been twice as long */
};

/* The key or THE_GROUP, whichever surely counted the grant, or else NO_KEY. */
static int home_of(int key, uint64_t first_epoch)
{
	bool is_grouped = plan_is_grouped(key, first_epoch);
	int home = is_grouped ? THE_GROUP : key;

	if (!plan_is_paced(home))
		return NO_KEY;
	for (uint64_t epoch = first_epoch, last = witness->epoch_begun; epoch <= last; epoch++)
		if (plan_is_grouped(key, epoch) != is_grouped ||
		    plan_limit(key, epoch) == UNCOVERED)
			return NO_KEY;
	return home;
}

static const char *name_of(int home)
{
	return home == THE_GROUP ? "the group" : key_name(home);
}

static struct pacing shortest_since(int home, uint64_t first_epoch)
{
	struct pacing shortest = plan_pacing(home, first_epoch);

	for (uint64_t epoch = first_epoch + 1, last = witness->epoch_begun; epoch <= last;
	     epoch++) {
		struct pacing pacing = plan_pacing(home, epoch);

		shortest.gap_ns = earlier(shortest.gap_ns, pacing.gap_ns);
		shortest.interval_ns = earlier(shortest.interval_ns, pacing.interval_ns);
		shortest.has_gap_factor &= pacing.has_gap_factor;
	}
	return shortest;
}

static const struct stay *write_stay(struct stays *stays, int home, const struct paced_grant *grant)
{
	struct stay *stay = &stays->ring[stays->written++ % STAYS];

	stay->tag = 0;
	stay->permit = grant->permit;
	stay->epoch = grant->epoch;
	stay->start = grant->start;
	stay->end = grant->end;
	stay->sure_until = grant->sure_until;
	stay->held_ns = 0;
	stay->tag = ++witness->serial * HOMES + (uint64_t)home;
	return stay;
}

static bool read_stay(const struct post *post, const struct stay *stay, int home,
                      struct sighting *out)
{
	uint64_t tag = stay->tag;

	if (!tag || tag % HOMES != (uint64_t)home)
		return false;

	/* First: pace_note_death() cuts the stays short, and only then is the doom lifted. */
	int64_t alive_until = post->is_doomed ? post->doomed_at : NO_EXPIRY;

	out->epoch = stay->epoch;
	out->start = stay->start;
	out->end = stay->end;
	out->held_ns = stay->held_ns;
	out->sure_until = earlier(stay->sure_until, alive_until);
	return stay->tag == tag;
}

static void judge_interval(int home, const struct sighting *other, const struct paced_grant *own)
{
	int64_t apart_ns = later(own->end - other->start, other->end - own->start);

	if (apart_ns >= 2 * PACING_MOST)
		return;

	uint64_t epoch = other->epoch < own->epoch ? other->epoch : own->epoch;
	int64_t interval_ns = shortest_since(home, epoch).interval_ns;

	if (apart_ns < interval_ns)
		complain("%s had two grants within %" PRId64 " ns, under an interval of %" PRId64
		         " since epoch %" PRIu64,
		         name_of(home), apart_ns, interval_ns, epoch);
	if (apart_ns < 2 * interval_ns)
		witness->sights[SAW_TIGHT_INTERVAL]++;
}

static void add_to_crowd(struct crowd *crowd, int home, const struct sighting *stay, int64_t moment)
{
	int64_t free_ns = moment - stay->sure_until, rest_ns = 0;

	if (stay->end > moment || free_ns >= 2 * later(PACING_MOST, stay->held_ns))
		return;
	if (free_ns >= 0) {
		struct pacing pacing = shortest_since(home, stay->epoch);

		rest_ns = later(pacing.gap_ns,
		                pacing.has_gap_factor ? stay->held_ns / HOLDS_PER_REST : 0);
	}
	crowd->count += free_ns < rest_ns;
	crowd->count_if_doubled += free_ns < 2 * rest_ns;
}

static void judge_crowd(int home, struct crowd crowd, uint64_t first_epoch)
{
	int limit = plan_laxest_limit(home, first_epoch, witness->epoch_begun);

	if (crowd.count > limit)
		complain("%s cut a gap short: %d permits were held or resting, of %d "
		         "since epoch %" PRIu64,
		         name_of(home), crowd.count, limit, first_epoch);
	if (crowd.count_if_doubled > limit)
		witness->sights[SAW_TIGHT_GAP]++;
}

static void judge_grant(int home, const struct stay *own, const struct paced_grant *grant)
{
	struct crowd crowd = {0};
	struct sighting other;

	for (const struct post *post = witness->posts; post < witness->posts + WORKERS; post++) {
		for (int i = 0; i < THREADS * STAYS; i++) {
			const struct stay *stay = &post->stays[i / STAYS].ring[i % STAYS];

			if (!read_stay(post, stay, home, &other))
				continue;
			if (stay != own)
				judge_interval(home, &other, grant);
			add_to_crowd(&crowd, home, &other, grant->end);
		}
	}
	/* The argument holds only if this permit is one of them. */
	if (plan_has_gap(home) && grant->end < grant->sure_until)
		judge_crowd(home, crowd, grant->epoch);
}

void pace_note_grant(struct stays *stays, const struct needs *needs,
                     const struct paced_grant *grant)
{
	bool has_group = false;

	for (int i = 0; i < needs->count; i++) {
		int home = home_of(needs->keys[i], grant->epoch);

		/* A permit counts once, however many of its keys are in the group. */
		if (home == NO_KEY || (home == THE_GROUP && has_group))
			continue;
		has_group |= home == THE_GROUP;
		judge_grant(home, write_stay(stays, home, grant), grant);
	}
}

void pace_note_end(struct stays *stays, domlock_permit permit, int64_t sure_until)
{
	for (struct stay *stay = stays->ring; stay < stays->ring + STAYS; stay++)
		if (stay->permit == permit)
			stay->sure_until = sure_until;
}

void pace_note_release(struct stays *stays, domlock_permit permit)
{
	for (struct stay *stay = stays->ring; stay < stays->ring + STAYS; stay++)
		if (stay->permit == permit)
			stay->held_ns = stay->sure_until - stay->end;
}

void pace_note_death(struct post *post)
{
	for (int i = 0; i < THREADS * STAYS; i++) {
		struct stay *stay = &post->stays[i / STAYS].ring[i % STAYS];

		stay->sure_until = earlier(stay->sure_until, post->doomed_at);
	}
}
