/* SPDX-License-Identifier: MIT */
#include "permit/place.h"

#include "permit/entry.h"
#include "permit/ring.h"
#include "table/member.h"

/* A search for a free word looks at about this many blocks of a line. */
enum { BLOCKS_SAMPLED = 8 };

/* A word of the line that is vacant or a dead member's. */
struct vacancy {
	shm_word *word; /* or NULL */
	uint64_t value;
	uint32_t block;
};

static int find_vacancy_among(const struct table *table, shm_word *words, int count,
                              struct vacancy *out)
{
	for (shm_word *word = words; word < words + count; word++) {
		struct record_ref record;

		out->value = atomic_load(word);
		if (word_tag(out->value) == TAG_PLACE) {
			int result = word_follow(table, &table->places, word, out->value, &record);

			if (result)
				return result;
			if (member_is_alive(table, record_owner(record.state)))
				continue;
		}
		out->word = word;
		break;
	}
	return 0;
}

/* Looks at every `step`th block from `next` on, and at the last. */
static int sample_blocks(const struct table *table, const struct entry_ref *ref, uint32_t next,
                         uint32_t step, struct vacancy *out)
{
	uint32_t last = array_blocks(ref, ARRAY_LINE);
	int result = 0;

	for (out->block = 0; !result && !out->word && out->block < last; next += step) {
		shm_word *words;

		out->block = next < last ? next : last;
		if (!(result = array_block(table, ref, ARRAY_LINE, out->block, &words)))
			result = find_vacancy_among(table, words, ENTRY_WORDS, out);
	}
	return result;
}

/*
 * A long line is only sampled, and so grows a little before it is full. Early blocks are
 * preferred, so that it can shrink again. A member first tries its own sample, whose pages it has
 * mapped and where it last left a word. Many may share that one, so it then tries another.
 */
static int find_vacancy(const struct table *table, const struct entry_ref *ref, uint32_t dice,
                        struct vacancy *out)
{
	uint32_t step = array_blocks(ref, ARRAY_LINE) / BLOCKS_SAMPLED + 1,
		 own = table->self % step;
	int result = find_vacancy_among(table, &ref->entry->words[WORD_LINE], 1, out);

	if (!result && !out->word)
		result = sample_blocks(table, ref, 1 + own, step, out);
	if (!result && !out->word && step > 1)
		result = sample_blocks(table, ref, 1 + (own + 1 + dice % (step - 1)) % step, step,
		                       out);
	return result;
}

static int try_to_stand(struct limiter *limiter, const struct entry_ref *ref,
                        const struct own_place *place)
{
	struct table *table = &limiter->table;
	uint64_t mine = word_of_record(TAG_PLACE, &place->record);
	struct vacancy vacancy = {0};
	int result =
		find_vacancy(table, ref, (uint32_t)(place->shown.since / MICROSECOND), &vacancy);

	if (!vacancy.word)
		return result ? result : entry_grow(limiter, ref, ARRAY_LINE, NULL);
	record_locate(table, &place->record, ref->entry, vacancy.word);
	if (!entry_is_current(ref) || !shm_swap(vacancy.word, vacancy.value, mine))
		return RETRY;
	/*
	 * Commit. Dying on either side of it leaves a place that everyone ignores.
	 * Grants on a busy key would often come between, so any version will do
	 * that still has this word in its line.
	 */
	for (struct entry_ref now = *ref;; now = entry_read(ref->entry)) {
		if (control_state(now.control) != ENTRY_LIVE || now.identity != ref->identity ||
		    array_blocks(&now, ARRAY_LINE) < vacancy.block)
			break;
		if (entry_commit(&now))
			return 0;
	}
	word_clear(table, vacancy.word, mine);
	line_ring(table, ref->entry);
	return RETRY;
}

/* A reader between two of these writes misjudges only how long we have waited. */
static void show(struct own_place *place, struct standing standing)
{
	struct shm_place *shm = place_of(&place->record);
	int64_t lag = (standing.rank + LINE_HEAD_START - standing.since + LAG_UNIT - 1) / LAG_UNIT;
	uint32_t wanted = (uint32_t)earlier(later(lag, 0), BITS(LAG_BITS)) << LAG_SHIFT;
	uint32_t change = wanted ^ (atomic_load(&shm->notes) & ~(uint32_t)PLACE_RUNG);

	/* The lag is ours alone, but a ringer may be setting the bit beside it. */
	if (change)
		atomic_fetch_xor(&shm->notes, change);
	/* Pairs with a ringer, which frees a permit and then reads the ranks. */
	if ((uint64_t)standing.rank != atomic_load(&shm->rank))
		atomic_store(&shm->rank, (uint64_t)standing.rank);
	if (standing.waiting != atomic_load(&shm->waiting))
		shm_put(&shm->waiting, standing.waiting);
	place->shown = standing;
}

bool place_new(struct table *table, bool may_be_spare, struct own_place *place)
{
	*place = (struct own_place){0};
	return pool_search_below(&table->places,
	                         may_be_spare ? table->places.count : places_max(table),
	                         table->self, &place->record);
}

int place_stand(struct limiter *limiter, const struct name *name, struct standing standing,
                struct own_place *place)
{
	struct entry_ref ref;
	int result;

	show(place, standing);
	do {
		result = entry_get(limiter, name, NULL, &ref);
		if (!result)
			result = try_to_stand(limiter, &ref, place);
	} while (result == RETRY);

	if (result)
		pool_give_back(&limiter->table.places, &place->record);
	else
		place->entry = ref.entry;
	return result;
}

void place_update(const struct table *table, struct own_place *place, struct standing standing)
{
	int64_t former_rank = place->shown.rank;

	show(place, standing);
	/* Dying here loses only the wake (G5). */
	if (standing.rank > former_rank)
		line_ring_front(table, place->entry, former_rank, table->self);
}

/* Drops the line's last block if it is empty, and says whether the next may be. */
static bool trim(const struct table *table, struct shm_entry *entry)
{
	struct entry_ref ref = entry_read(entry);
	uint32_t last = array_blocks(&ref, ARRAY_LINE);
	shm_word *words;

	if (control_state(ref.control) != ENTRY_LIVE || !last ||
	    array_block(table, &ref, ARRAY_LINE, last, &words) != 0)
		return false;
	for (int i = 0; i < ENTRY_WORDS; i++)
		if (word_tag(atomic_load(&words[i])) == TAG_PLACE)
			return false;
	return entry_shrink(&ref, ARRAY_LINE, 1);
}

void place_leave(struct table *table, struct own_place *place)
{
	word_clear(table, record_word(table, &place->record),
	           word_of_record(TAG_PLACE, &place->record));
	pool_give_back(&table->places, &place->record);
	/* The next may find a permit too, or have a timer to set and a holder to watch. */
	line_ring_front(table, place->entry, place->shown.rank, table->self);
	while (trim(table, place->entry))
		;
	place->entry = NULL;
}
