/* SPDX-License-Identifier: MIT */
/*
 * A grant's time is known only to lie within its call. So a grant is judged with
 * those whose calls lay wholly in the window that ends when its own call returned.
 * The last of them to be granted must have counted all the others, and every charge
 * in the window that had returned before this call began.
 *
 * A line that is overwritten, or that a kill kept from being written, only makes
 * the sum too low.
 */
#include "proof/chaos/ledger.h"

#include <inttypes.h>

struct sum {
	int cost, calls, charges;
	uint64_t first_epoch; /* of any grant that may have been the last */
};

static void write_line(struct ledger *ledger, int key, const struct spending *spending)
{
	struct ledger_line *line = &ledger->lines[ledger->written++ % LEDGER_LINES];

	line->tag = 0;
	line->epoch = spending->epoch;
	line->start = spending->start;
	line->end = spending->end;
	line->cost = spending->cost;
	line->is_grant = spending->is_grant;
	line->tag = ++witness->serial * KEYS + (uint64_t)key;
}

static bool read_line(const struct ledger_line *line, int key, struct spending *out)
{
	uint64_t tag = line->tag;

	if (!tag || tag % KEYS != (uint64_t)key)
		return false;
	*out = (struct spending){line->epoch, line->start, line->end, line->cost, line->is_grant};
	return line->tag == tag;
}

static void add_if_certain(struct sum *sum, const struct spending *other,
                           const struct spending *own, int64_t span_ns)
{
	if (other->start <= own->end - span_ns ||
	    other->end > (other->is_grant ? own->end : own->start))
		return;
	sum->cost += other->cost;
	sum->calls++;
	sum->charges += !other->is_grant;
	if (other->end >= own->start && other->epoch < sum->first_epoch)
		sum->first_epoch = other->epoch;
}

static void add_ledger(struct sum sums[WINDOWS], const struct ledger *ledger, int key,
                       const struct spending *own)
{
	struct spending other;

	for (int i = 0; i < LEDGER_LINES; i++)
		if (read_line(&ledger->lines[i], key, &other))
			for (int window = 0; window < WINDOWS; window++)
				add_if_certain(&sums[window], &other, own, window_spans_ns[window]);
}

static void judge_window(int key, int window, const struct sum *sum)
{
	uint64_t last_epoch = witness->epoch_begun;
	int most = 0;

	for (uint64_t epoch = sum->first_epoch; epoch <= last_epoch; epoch++)
		if (plan_quota(key, window, epoch) > most)
			most = plan_quota(key, window, epoch);
	if (sum->cost > most)
		complain("%s spent %d of its %s quota of %d, in %d calls and epochs %" PRIu64
		         " to %" PRIu64,
		         key_name(key), sum->cost, window ? "long" : "short", most, sum->calls,
		         sum->first_epoch, last_epoch);
	if (sum->cost == most && sum->calls > 1)
		witness->sights[window ? SAW_FULL_LONG_WINDOW : SAW_FULL_SHORT_WINDOW]++;
	if (sum->cost == most && sum->charges)
		witness->sights[SAW_FULL_BY_CHARGE]++;
}

static void judge_grant(int key, const struct spending *own)
{
	struct sum sums[WINDOWS];

	for (int window = 0; window < WINDOWS; window++)
		sums[window] = (struct sum){.first_epoch = own->epoch};
	for (int worker = 0; worker < WORKERS; worker++)
		for (int thread = 0; thread < THREADS; thread++)
			add_ledger(sums, &witness->posts[worker].ledgers[thread], key, own);
	/* The argument holds only if this grant is one of them. */
	for (int window = 0; window < WINDOWS; window++)
		if (own->start > own->end - window_spans_ns[window])
			judge_window(key, window, &sums[window]);
}

void ledger_note(struct ledger *ledger, const struct needs *needs, const struct spending *spending)
{
	for (int i = 0; i < needs->count; i++) {
		if (!plan_has_quota(needs->keys[i]))
			continue;
		write_line(ledger, needs->keys[i], spending);
		if (spending->is_grant)
			judge_grant(needs->keys[i], spending);
	}
}
