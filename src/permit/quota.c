/* SPDX-License-Identifier: MIT */
/*
 * A token bucket lets its burst through on top of its rate, so "100 a minute" can
 * be 199 in one minute. A log of grants is strict, but grows with the count. And
 * with a counter for each slice of time, two callers could each take the last unit
 * by adding to different slices.
 *
 * So a window has one running sum, and one swap on it checks and charges. For each
 * recent slice it has a mark, which is written before that slice's first charge and
 * is no more than the sum then. Whatever was charged in the last span therefore came
 * after one of those marks, and the sum less the lowest of them bounds it. A mark
 * that is too low, or that no charge followed, errs only on the strict side.
 *
 * A charge counts until its whole slice has left the span, so a greedy caller gets
 * WINDOW_SLICES / WINDOW_MARKS of the quota.
 */
#include "permit/quota.h"

static_assert(WINDOW_FIRST_MARK + WINDOW_MARKS == WINDOW_BLOCKS * ENTRY_WORDS, "it fills them");

/* An overdraft is cut to this in each slice. That fills any window, and cannot wrap the sum. */
#define SLICE_MOST (UINT64_C(1) << 30)
static_assert(SLICE_MOST >= DOMLOCK_COST_MAX && WINDOW_MARKS * SLICE_MOST <= BITS(SUM_BITS),
              "the marks of one span are less than a lap of the sum apart");

/* A window's words at one moment, and a time that is no earlier. */
struct reading {
	uint64_t words[WINDOW_BLOCKS * ENTRY_WORDS];
	uint64_t sum; /* as a word, even if it is vacant */
	int64_t slice;
};

static shm_word *window_word(const struct window *window, int number)
{
	return &window->blocks[number / ENTRY_WORDS][number % ENTRY_WORDS];
}

static void window_read(const struct table *table, const struct window *window, struct reading *out)
{
	/* A mark comes before its charges, so none is missing for the sum that was read first. */
	do {
#pragma GCC unroll 14
		for (int i = 0; i < WINDOW_BLOCKS * ENTRY_WORDS; i++)
			out->words[i] = atomic_load(window_word(window, i));
	} while (atomic_load(window_word(window, WINDOW_SUM)) != out->words[WINDOW_SUM]);
	out->sum = word_tag(out->words[WINDOW_SUM]) == TAG_SUM ? out->words[WINDOW_SUM]
	                                                       : window->first_sum;
	out->slice = table_now(table) / window->slice_ns;
}

static int mark_of(int64_t slice)
{
	return WINDOW_FIRST_MARK + (int)(slice % WINDOW_MARKS);
}

/* How many slices before the reading's a mark's is, or more than any span if it is none. */
static uint64_t mark_age(const struct reading *reading, uint64_t mark)
{
	return word_tag(mark) == TAG_SUM
	               ? ((uint64_t)reading->slice - (mark >> SUM_BITS)) & BITS(STAMP_BITS)
	               : UINT64_MAX;
}

static uint64_t charged_since(const struct reading *reading, uint64_t mark)
{
	return (reading->sum - mark) & BITS(SUM_BITS);
}

/* What a reading comes to, for a charge that is dated `late` slices before it. */
struct tally {
	uint64_t used;
	uint64_t youngest_age; /* of any mark */
	uint64_t binding_age;  /* of the youngest since which more than `room` was charged */
};

static struct tally window_tally(const struct reading *reading, uint64_t late, uint64_t room)
{
	struct tally tally = {.youngest_age = UINT64_MAX, .binding_age = UINT64_MAX};

	for (int i = WINDOW_FIRST_MARK; i < WINDOW_FIRST_MARK + WINDOW_MARKS; i++) {
		uint64_t age = mark_age(reading, reading->words[i]);

		if (age > late + WINDOW_SLICES)
			continue;

		uint64_t charged = charged_since(reading, reading->words[i]);

		if (charged > tally.used)
			tally.used = charged;
		if (age < tally.youngest_age)
			tally.youngest_age = age;
		if (charged > room && age < tally.binding_age)
			tally.binding_age = age;
	}
	return tally;
}

static int64_t slice_of_span(int64_t span_ns)
{
	return (span_ns + WINDOW_SLICES - 1) / WINDOW_SLICES;
}

/* When a charge in this slice stops counting. */
static int64_t slice_expiry(int64_t slice_ns, int64_t slice)
{
	return (slice + WINDOW_MARKS) * slice_ns;
}

static uint64_t word_of_mark(int64_t slice, uint64_t sum)
{
	return word_make(TAG_SUM, (uint64_t)slice << SUM_BITS | (sum & BITS(SUM_BITS)));
}

static bool window_find(const struct table *table, const struct entry_ref *ref, int64_t span_ns,
                        struct window *out)
{
	struct name name;

	for (int which = 0; which < WINDOW_BLOCKS; which++) {
		window_block_name(table, ref, span_ns, which, &name);
		if (!(out->blocks[which] = block_find(table, &name)))
			return false;
	}
	/* Each window has its own first sum, so a late swap fails in a reused block. */
	out->first_sum = word_make(TAG_SUM, name.hash);
	out->slice_ns = slice_of_span(span_ns);
	return true;
}

void quota_read(const struct table *table, const struct entry_ref *ref, const struct rate *rate,
                uint32_t cost, struct quota *out)
{
	out->lacks_blocks = false;
	out->free_at = out->window_ns = 0;
	for (int i = 0, count = rate_windows(rate); i < count; i++) {
		struct window *window = &out->windows[i];
		struct reading reading;

		out->used[i] = 0;
		if (!window_find(table, ref, rate->spans_ns[i], window)) {
			out->lacks_blocks = true;
			continue;
		}
		window_read(table, window, &reading);

		struct tally tally = window_tally(&reading, 0, rate->counts[i] - cost);

		out->used[i] = tally.used;
		window->sum = reading.words[WINDOW_SUM];
		window->marked_until = mark_age(&reading, reading.words[mark_of(reading.slice)]) ||
		                                       window->sum != reading.sum
		                               ? 0
		                               : (reading.slice + 1) * window->slice_ns;
		if (tally.binding_age > WINDOW_SLICES)
			continue;

		int64_t free_at =
			slice_expiry(window->slice_ns, reading.slice - (int64_t)tally.binding_age);

		if (free_at > out->free_at) {
			out->free_at = free_at;
			out->window_ns = rate->spans_ns[i];
		}
	}
}

/* It carries into the stamp, so that a late swap does not find the same word a lap later. */
static uint64_t sum_plus(uint64_t sum, uint64_t cost)
{
	return word_make(TAG_SUM, sum + cost);
}

/* Adds up to `cost` in one slice, unless more than `room` is used. */
static int window_charge(const struct table *table, const struct entry_ref *ref,
                         const struct window *window, int64_t slice, uint64_t cost, uint64_t room)
{
	int number = mark_of(slice);

	for (;;) {
		struct reading reading;

		window_read(table, window, &reading);

		uint64_t late = (uint64_t)(reading.slice - slice), mark = reading.words[number];
		struct tally tally = window_tally(&reading, late, room);

		if (!entry_has_same_name(ref))
			return entry_has_sound_birth(ref)
			               ? RETRY
			               : table_damaged(table, "a key has a bad birth");
		/* A later slice's mark may have replaced one that counts against this charge. */
		if (tally.youngest_age < late || tally.used > room)
			return RETRY;
		if (mark_age(&reading, mark) != late) {
			/* First, so that no key is recycled with a mark that counts. */
			int result = annex_raise(table, ref, ANNEX_KEPT_UNTIL,
			                         slice_expiry(window->slice_ns, slice));

			if (result)
				return result;
			/* Dying after this leaves a mark for the next charge to use. */
			shm_swap(window_word(window, number), mark,
			         word_of_mark(slice, reading.sum));
			continue;
		}

		int64_t left = (int64_t)SLICE_MOST - (int64_t)charged_since(&reading, mark);
		uint64_t added = (uint64_t)later(earlier((int64_t)cost, left), 0);

		/* Commit. It cannot be taken back, since a mark may have been made from it. */
		if (shm_swap(window_word(window, WINDOW_SUM), reading.words[WINDOW_SUM],
		             sum_plus(reading.sum, added)))
			return 0;
	}
}

/* The shortest window first: it is the likeliest to be lost in a race, and then costs nothing. */
int quota_take(const struct table *table, const struct entry_ref *ref, const struct rate *rate,
               const struct quota *quota, uint32_t cost, int64_t time)
{
	int result = 0;

	for (int i = 0, count = rate_windows(rate); i < count && !result; i++) {
		const struct window *window = &quota->windows[i];

		/* Commit, if the reading that admitted the cost still holds. */
		if (time >= window->marked_until ||
		    !shm_swap(window_word(window, WINDOW_SUM), window->sum,
		              sum_plus(window->sum, cost)))
			result = window_charge(table, ref, window, time / window->slice_ns, cost,
			                       rate->counts[i] - cost);
	}
	return result;
}

int quota_overdraw(const struct table *table, const struct entry_ref *ref,
                   const struct window *window, uint32_t cost)
{
	return window_charge(table, ref, window, table_now(table) / window->slice_ns, cost,
	                     UINT64_MAX);
}

int64_t window_block_span(const struct entry_ref *block)
{
	uint64_t number = atomic_load(&block->entry->name[BLOCK_NUMBER]);
	bool is_first =
		atomic_load(&block->entry->name[BLOCK_ROLE]) == ROLE_WINDOW && !(number & 1);

	return is_first && number >> 1 <= RATE_SPAN_MOST ? (int64_t)(number >> 1) : 0;
}

int window_export(const struct table *table, const struct entry_ref *ref, int64_t span_ns,
                  struct window_mark out[static WINDOW_MARKS])
{
	struct reading reading;
	struct window window;
	int count = 0;

	if (!window_find(table, ref, span_ns, &window))
		return 0;
	window_read(table, &window, &reading);

	int64_t now = table_now(table);

	for (int i = WINDOW_FIRST_MARK; i < WINDOW_FIRST_MARK + WINDOW_MARKS; i++) {
		uint64_t age = mark_age(&reading, reading.words[i]);
		uint64_t charged = charged_since(&reading, reading.words[i]);

		if (age <= WINDOW_SLICES && charged) {
			int64_t slice_end = (reading.slice - (int64_t)age + 1) * window.slice_ns;

			out[count++] = (struct window_mark){earlier(slice_end - 1, now), charged};
		}
	}
	return count;
}

int64_t window_mark_expiry(int64_t span_ns, const struct window_mark *mark)
{
	return slice_expiry(slice_of_span(span_ns), mark->time / slice_of_span(span_ns));
}

int window_import(const struct table *table, const struct entry_ref *ref, int64_t span_ns,
                  const struct window_mark *marks, int count)
{
	uint64_t most[WINDOW_FIRST_MARK + WINDOW_MARKS] = {0};
	struct window window;
	int result = window_find(table, ref, span_ns, &window) ? 0 : block_missing(table, ref);

	for (int i = 0; i < count && !result; i++) {
		int64_t slice = marks[i].time / window.slice_ns;
		uint64_t charged = (uint64_t)earlier((int64_t)marks[i].charged_since, SLICE_MOST);
		int number = mark_of(slice);

		/* Two share a slice if the clock has been moved, and the lower mark stands. */
		if (charged > most[number]) {
			most[number] = charged;
			shm_put(window_word(&window, number),
			        word_of_mark(slice, window.first_sum - charged));
		}
		result = annex_raise(table, ref, ANNEX_KEPT_UNTIL,
		                     slice_expiry(window.slice_ns, slice));
	}
	return result;
}
