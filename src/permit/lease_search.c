/* SPDX-License-Identifier: MIT */
/*
 * To be sure that no lease is free takes a scan of them all, and perhaps a sweep.
 * A crawler at the table's limit would pay that on every call, so a handle
 * remembers how few it found free, for as long as nothing can have changed:
 *
 *  - a lease that is freed ends the shortage that was declared before the scan;
 *  - a death, an expiry or a revocation shows in the census;
 *  - an expiry that nobody has noticed is not before the earliest deadline.
 *
 * A release makes its lease busy with a swap, and then looks at the shortage. So it
 * either ends the shortage before its permit is free, or else the scan sees the lease
 * busy or free, and nothing is remembered. Release 1.0 does not look, so nothing is
 * remembered either while a member of it holds a lease.
 */
#include "permit/lease_search.h"

#include "permit/lease.h"
#include "permit/sweep.h"
#include "table/census.h"
#include "table/member.h"

struct survey {
	size_t free; /* counted only as far as is wanted */
	bool has_busy, has_dead_owner, has_first_edition_owner;
	int64_t first_expiry; /* or NEVER */
};

static void survey_owner(const struct table *table, uint32_t owner, struct survey *survey)
{
	if (owner >= table->member_count || !member_is_alive(table, owner))
		survey->has_dead_owner = true;
	else if (member_is_first_edition(table, owner))
		survey->has_first_edition_owner = true;
}

static struct survey survey_leases(struct table *table, size_t wanted)
{
	struct survey survey = {.first_expiry = NEVER};
	uint32_t last_owner = MEMBERS_MAX;

	for (uint32_t index = 0; index < table->leases.count && survey.free < wanted; index++) {
		struct record_ref lease = pool_read(&table->leases, index);
		uint32_t owner = record_owner(lease.state);

		if (record_phase(lease.state) == RECORD_FREE) {
			pool_note_free(&table->leases, index);
			survey.free++;
			continue;
		}
		if (owner != last_owner)
			survey_owner(table, owner, &survey);
		last_owner = owner;
		survey.has_busy |= record_phase(lease.state) == RECORD_BUSY;
		survey.first_expiry =
			earlier(survey.first_expiry,
		                deadline_time(atomic_load(&lease_of(&lease)->deadline)));
	}
	return survey;
}

static struct lease_memo recall(struct limiter *limiter)
{
	pthread_mutex_lock(&limiter->lease_memo_mutex);

	struct lease_memo memo = limiter->lease_memo;

	pthread_mutex_unlock(&limiter->lease_memo_mutex);
	return memo;
}

static void remember(struct limiter *limiter, struct lease_memo memo)
{
	pthread_mutex_lock(&limiter->lease_memo_mutex);
	limiter->lease_memo = memo;
	pthread_mutex_unlock(&limiter->lease_memo_mutex);
}

NOINLINE int lease_recover(struct limiter *limiter, size_t wanted)
{
	struct table *table = &limiter->table;
	struct lease_memo memo = recall(limiter);
	uint64_t shortage = shortage_declare(table);
	int64_t now = table_now(table);
	struct census census = census_take(table);
	bool has_losses = census.deaths != memo.deaths || census.losses != memo.losses;

	if (shortage == memo.shortage && memo.free < wanted && now < memo.until && !has_losses)
		return table_lacks(table, ROOM_LEASES);

	struct survey survey = survey_leases(table, wanted);

	if (survey.free < wanted &&
	    (has_losses || survey.has_dead_owner || survey.first_expiry <= now)) {
		int error = sweep(table, NULL);

		if (error)
			return error;
		memo.deaths = census.deaths;
		memo.losses = census.losses;
		survey = survey_leases(table, wanted);
	}

	bool may_have_free = survey.free == wanted || shortage_read(table) != shortage;
	bool is_settled = !may_have_free && !survey.has_busy && !survey.has_first_edition_owner;

	memo.shortage = is_settled ? shortage : 0;
	memo.free = survey.free;
	memo.until = survey.first_expiry;
	remember(limiter, memo);
	if (may_have_free)
		return 0;
	return survey.has_busy ? -EAGAIN : table_lacks(table, ROOM_LEASES);
}

static bool was_found_short(struct limiter *limiter, size_t wanted)
{
	uint64_t shortage = shortage_read(&limiter->table);

	if (!(shortage & 1))
		return false;

	struct lease_memo memo = recall(limiter);

	return shortage == memo.shortage && memo.free < wanted;
}

/*
 * Giving back too few ends no shortage, or the caller would wake itself to try again.
 * Whoever missed one of them meanwhile saw it busy, and so looks again at its heartbeat.
 */
static bool take_all(struct table *table, size_t wanted, struct record_ref *out)
{
	size_t taken = 0;

	while (taken < wanted && pool_search(&table->leases, table->self, &out[taken]))
		taken++;
	if (taken == wanted)
		return true;
	while (taken)
		pool_give_back(&table->leases, &out[--taken]);
	return false;
}

HOT int lease_search(struct limiter *limiter, enum asker asker, size_t wanted,
                     struct record_ref *out)
{
	struct table *table = &limiter->table;

	if (wanted > table->leases.count)
		return error_set(-EINVAL, "the request needs %zu leases and %.300s has only %u; %s",
		                 wanted, table->file.path, table->leases.count,
		                 room_cure(ROOM_LEASES));
	for (;;) {
		/* Or a thread that releases and asks again would always beat a keeper's wake. */
		bool is_owed = asker != ASKER_KEEPER && shortage_has_waiters(table);

		if (!is_owed && !was_found_short(limiter, wanted) && take_all(table, wanted, out))
			return 0;

		int error = asker == ASKER_NEWCOMER ? lease_recover(limiter, wanted) : -EAGAIN;

		if (error || is_owed)
			return error ? error : -EAGAIN;
	}
}
