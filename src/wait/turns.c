/* SPDX-License-Identifier: MIT */
#include "wait/turns.h"

#include "permit/line.h"

#define FOR_EACH_PRIORITY(each) \
	for (enum domlock_priority each = DOMLOCK_PRIORITY_LOW; (each) <= DOMLOCK_PRIORITY_HIGH; \
	     (each)++)

#define LANE(turns, priority) (&(turns)->lanes[(priority)-DOMLOCK_PRIORITY_LOW])
#define SERVED_AT(turns, priority) ((turns)->served.of[(priority)-DOMLOCK_PRIORITY_LOW])

/*
 * A member with one thread asks again only after its release, by when the next member has
 * been served and has begun another turn. It would get one grant in three. So a lane that
 * has been served counts its next waiter as having come this much sooner.
 */
#define RETURN_ALLOWANCE (10 * MILLISECOND)

void turns_clear(struct turns *turns)
{
	FOR_EACH_PRIORITY (priority)
		timeline_clear(LANE(turns, priority));
}

bool turns_reserve(struct turns *turns, const struct waiter *waiter)
{
	struct timeline *waiters = LANE(turns, waiter->request->priority);

	return timeline_reserve(waiters, waiters->count + 1);
}

void turns_add(struct turns *turns, struct waiter *waiter)
{
	const struct request *request = waiter->request;

	timeline_add(LANE(turns, request->priority), &waiter->arrival, request->since);
	turns->waiting++;
}

void turns_remove(struct turns *turns, struct waiter *waiter)
{
	timeline_remove(LANE(turns, waiter->request->priority), &waiter->arrival);
	turns->waiting--;
}

void turns_note_grant(struct turns *turns, const struct request *request, int64_t now)
{
	SERVED_AT(turns, request->priority) = now;
}

/* NEVER if it is empty. Here and below, `extra` is NULL or a request to count as waiting too. */
static int64_t lane_rank(const struct turns *turns, enum domlock_priority priority,
                         const struct request *extra)
{
	int64_t came = timeline_start(LANE(turns, priority)),
		served_at = SERVED_AT(turns, priority);

	if (extra && extra->priority == priority)
		came = earlier(came, extra->since);
	if (came == NEVER)
		return NEVER;
	return line_rank(served_at ? later(came - RETURN_ALLOWANCE, served_at) : came, priority);
}

static enum domlock_priority first_lane(const struct turns *turns, const struct request *extra)
{
	enum domlock_priority best = DOMLOCK_PRIORITY_LOW;
	int64_t least = NEVER;

	FOR_EACH_PRIORITY (priority) {
		int64_t rank = lane_rank(turns, priority, extra);

		if (rank <= least) {
			least = rank;
			best = priority;
		}
	}
	return best;
}

struct waiter *turns_first(const struct turns *turns)
{
	return timeline_first(LANE(turns, first_lane(turns, NULL)), struct waiter, arrival);
}

bool turns_would_lead(const struct turns *turns, const struct request *request)
{
	return first_lane(turns, request) == request->priority &&
	       request->since < timeline_start(LANE(turns, request->priority));
}

/*
 * A grant uses up the whole member's turn, or three lanes would get three turns.
 * So it sets every lane back, but only as far as the higher of the two priorities:
 * a high lane keeps its head start, and a low one most of its age.
 */
static int64_t rank_among_members(const struct turns *turns, enum domlock_priority priority,
                                  const struct request *extra)
{
	int64_t rank = lane_rank(turns, priority, extra);

	if (rank == NEVER)
		return NEVER;
	FOR_EACH_PRIORITY (served) {
		int64_t served_at = SERVED_AT(turns, served);

		if (served_at)
			rank = later(rank,
			             line_rank(served_at, served > priority ? served : priority));
	}
	return rank;
}

int64_t turns_rank_with(const struct turns *turns, const struct request *request)
{
	int64_t rank = NEVER;

	FOR_EACH_PRIORITY (priority)
		rank = earlier(rank, rank_among_members(turns, priority, request));
	return rank;
}

struct standing turns_standing(const struct turns *turns)
{
	struct standing standing = {
		.rank = turns_rank_with(turns, NULL), .since = NEVER, .waiting = turns->waiting};
	int64_t yields_until = turns_first(turns)->yields_until;

	if (yields_until)
		standing.rank = later(standing.rank, line_rank(yields_until, DOMLOCK_PRIORITY_LOW));
	FOR_EACH_PRIORITY (priority)
		standing.since = earlier(standing.since, timeline_start(LANE(turns, priority)));
	return standing;
}
