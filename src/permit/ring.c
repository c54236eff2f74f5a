/* SPDX-License-Identifier: MIT */
#include "permit/ring.h"

#include "table/member.h"

/*
 * A member whose heartbeat is older than this is rung, but so is the next. If the
 * last that is rung has stopped too, it did so this recently, and the heartbeats of
 * those behind it come within 100 ms of that (G6).
 */
#define FRESH (100 * MILLISECOND - LINE_HEARTBEAT)

/* If the place has changed hands since it was read, somebody makes one needless try. */
static bool mark_and_ring(const struct table *table, uint32_t member, uint32_t index)
{
	struct record_ref place = pool_read(&table->places, index);
	_Atomic uint32_t *notes = &place_of(&place)->notes;
	uint32_t number = index / RUNG_RUN % RUNG_BITS;
	shm_word *word = &table->members[member].rung_places[number / 64];
	uint64_t bit = UINT64_C(1) << number % 64;

	/*
	 * Pairs with rings_take(), which clears the two in the other order and then
	 * looks at the key. Dying between them loses only the wake (G5).
	 */
	if (!(atomic_load(notes) & PLACE_RUNG))
		atomic_fetch_or(notes, PLACE_RUNG);
	/* Whoever found the word empty rings the bell for all. */
	return !(atomic_load(word) & bit) && !atomic_fetch_or(word, bit) &&
	       member_ring(table, member, 0);
}

/*
 * Rings a place. False if its member turns out to be a dozer that was not asleep: it is
 * stopped, or else is about to write its heartbeat again. Dying before the swap leaves
 * the dozer's heartbeat to the next ringer.
 */
static bool ring(const struct table *table, const struct shm_entry *entry,
                 const struct place *place, int64_t *now)
{
	shm_word *heartbeat = &table->members[place->member].heartbeat;
	uint64_t before = atomic_load(heartbeat);
	bool has_woken = member_is_first_edition(table, place->member)
	                         ? member_ring(table, place->member,
	                                       UINT64_C(1) << line_bucket(table, entry))
	                         : mark_and_ring(table, place->member, place->index);

	if (!(before & HEARTBEAT_DOZING))
		return true;

	bool has_run =
		!shm_swap(heartbeat, before, has_woken ? (uint64_t)table_now_once(table, now) : 0);

	return has_woken || has_run;
}

/* The front of a line, from some rank on. */
struct front {
	struct place fresh; /* the first with a fresh heartbeat; its rank is NEVER if none has */
	bool has_stale;     /* before that one */
};

static bool is_fresh(const struct table *table, const struct place *place, int64_t *now)
{
	/* The coarse clock is behind by far less than this margin. */
	return (!*now && table_coarse_now(table) - place->heartbeat <= FRESH / 2) ||
	       table_now_once(table, now) - place->heartbeat <= FRESH;
}

static struct front find_front(struct line_iter iter, int64_t *now)
{
	const struct table *table = iter.words.table;
	struct place place, fresh = {.rank = NEVER};
	int64_t first_stale = NEVER;

	if (line_first_quickly(iter, &place) && is_fresh(table, &place, now))
		return (struct front){place, false};
	while (line_next(&iter, fresh.rank - 1, &place)) {
		if (is_fresh(table, &place, now))
			fresh = place;
		else
			first_stale = earlier(first_stale, place.rank);
	}
	return (struct front){fresh, first_stale < fresh.rank};
}

HOT void line_ring_front(const struct table *table, struct shm_entry *entry, int64_t from,
                         uint32_t except)
{
	struct entry_ref ref = entry_read(entry);
	struct line_iter rest = line_begin(table, &ref);
	int64_t now = 0;

	/* A key with waiters is not recycled, so if this one was, nobody needs the ring. */
	while (control_state(ref.control) == ENTRY_LIVE) {
		struct front front = find_front(rest, &now);
		const struct place *fresh = &front.fresh;
		struct line_iter iter = rest;
		struct place stale;

		while (front.has_stale && line_next(&iter, fresh->rank - 1, &stale))
			if (stale.rank >= from && stale.member != except)
				ring(table, entry, &stale, &now);
		if (fresh->rank == NEVER || fresh->rank < from || fresh->member == except ||
		    ring(table, entry, fresh, &now))
			return;
		rest.first_rank = fresh->rank;
	}
}

/* Visits the marked places that have this bit. */
static void take_marks(const struct table *table, uint32_t number, ring_visitor *visit,
                       void *context)
{
	uint32_t end = pool_end(&table->places);

	for (uint32_t run = number * RUNG_RUN; run < end; run += RUNG_BITS * RUNG_RUN) {
		for (uint32_t index = run; index < run + RUNG_RUN && index < end; index++) {
			struct record_ref place = pool_read(&table->places, index);
			_Atomic uint32_t *notes = &place_of(&place)->notes;

			if (atomic_load(notes) & PLACE_RUNG &&
			    record_owner(place.state) == table->self &&
			    record_phase(place.state) != RECORD_FREE) {
				atomic_fetch_and(notes, ~(uint32_t)PLACE_RUNG);
				visit(&place, context);
			}
		}
	}
}

void rings_take(const struct table *table, ring_visitor *visit, void *context)
{
	for (uint32_t i = 0; i < RUNG_WORDS; i++) {
		shm_word *word = &table->me->rung_places[i];

		for (uint64_t bits = atomic_load(word) ? atomic_exchange(word, 0) : 0; bits;
		     bits &= bits - 1)
			take_marks(table, i * 64 + (uint32_t)__builtin_ctzll(bits), visit, context);
	}
}
