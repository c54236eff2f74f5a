/* SPDX-License-Identifier: MIT */
#include "permit/ring.h"

#include "table/member.h"

void ring_place(const struct table *table, uint32_t member, uint32_t index)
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
	if (!(atomic_load(word) & bit) && !atomic_fetch_or(word, bit))
		member_ring(table, member, 0);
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
