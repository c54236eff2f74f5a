/* SPDX-License-Identifier: MIT */
#include "permit/listen.h"

#include "permit/backoff.h"
#include "permit/entry.h"
#include "permit/incident.h"
#include "permit/key_state.h"
#include "permit/lease.h"
#include "permit/pacing.h"
#include "permit/ring.h"
#include "permit/tie.h"
#include "table/account.h"

/* With no permit to date it, a request is taken to have gone this long before its report. */
#define UNDATED_AGE SECOND
/* What a bare refusal costs where nothing can be learnt. */
#define BLIND_PAUSE (5 * SECOND)

struct hearing {
	struct limiter *limiter;
	const struct report *report;
	struct exchange exchange;
	struct domlock_member_info who;
	struct entry_ref ref;
	shm_word *annex;
	int steps_done;
	bool has_begun_allowance; /* where a grant took nothing: the key had none, or a probe */
};

/* Calls `visit` for each lease of the key that stands. 0, RETRY or -EUCLEAN. */
static int visit_holders(const struct table *table, const struct entry_ref *ref,
                         void (*visit)(const struct record_ref *lease, void *context),
                         void *context)
{
	struct array_iter iter = array_begin(table, ref, ARRAY_PERMITS);
	int64_t now = 0;

	for (const shm_word *word; (word = array_next(&iter));) {
		uint64_t value = atomic_load(word);
		struct holder holder;
		int result = word_tag(value) == TAG_LEASE
		                     ? lease_judge(table, word, value, &now, &holder)
		                     : RETRY;

		if (result < 0)
			return result;
		if (result == 0)
			visit(&holder.lease, context);
	}
	return iter.result;
}

struct sender_search {
	const struct table *table;
	uint64_t member;
	struct record_ref found;
};

/* Of a member's several permits, the oldest that has no answer yet is the likeliest. */
static void consider_sender(const struct record_ref *lease, void *context)
{
	struct sender_search *search = context;

	if (member_id(search->table, record_owner(lease->state)) == search->member &&
	    !lease_has_flag(lease, LEASE_IS_ANSWERED) &&
	    (!search->found.shm || lease_since(lease) < lease_since(&search->found)))
		search->found = *lease;
}

/* The lease on this key under which the request went. Its `shm` is NULL if that is unknown. */
static struct record_ref find_sender(const struct table *table, const struct entry_ref *ref,
                                     const struct report *report)
{
	struct sender_search search = {.table = table, .member = report->member};
	struct tied tied = {{report->lease}, report->lease.shm != NULL};

	if (report->member)
		visit_holders(table, ref, consider_sender, &search);
	if (tied.count && lease_has_flag(&report->lease, LEASE_IS_TIED))
		ties_gather(table, &report->lease, &tied);
	for (size_t i = 0; i < tied.count; i++)
		if (record_entry(table, &tied.leases[i]) == ref->entry)
			search.found = tied.leases[i];
	return search.found;
}

/* Dates the request, which is no longer in flight. A further one has no date of its own. */
static void note_answer(const struct table *table, const struct record_ref *lease,
                        struct exchange *exchange)
{
	uint64_t since = lease->shm ? atomic_load(&lease_of(lease)->since) : 0;
	int64_t granted_at = (int64_t)(since & BITS(SINCE_BITS));

	exchange->sent_at = exchange->now - UNDATED_AGE;
	if (!lease->shm || !lease_is_named(table, lease))
		return;
	/* A late swap could only flag a lease that was granted at the very same time. */
	if (since & LEASE_IS_ANSWERED ||
	    !shm_swap(&lease_of(lease)->since, since, since | LEASE_IS_ANSWERED)) {
		exchange->sent_at = later(exchange->sent_at, granted_at);
	} else {
		exchange->sent_at = granted_at;
		exchange->took_ns = exchange->now - granted_at;
	}
}

static void announce_pause(const struct hearing *hearing, int64_t pause_ns)
{
	if (pause_ns)
		announce(&hearing->limiter->table, DOMLOCK_EVENT_PAUSED, hearing->report->name,
		         &hearing->who, (uint64_t)pause_ns);
}

static void record_incident(const struct hearing *hearing)
{
	struct table *table = &hearing->limiter->table;
	unsigned status = hearing->report->answer.status;

	if (hearing->annex)
		incident_write(table, &hearing->ref, hearing->annex, hearing->exchange.now, status,
		               hearing->who.pid, account_of(table, hearing->who.id));
	announce(table, DOMLOCK_EVENT_INCIDENT, hearing->report->name, &hearing->who, status);
}

static int pause_for(const struct hearing *hearing, int64_t pause_ns)
{
	pause_ns = earlier(pause_ns, hearing->exchange.max_pause_ns);
	return pause_ns > 0 ? pacing_pause_entry(hearing->limiter, hearing->report->name,
	                                         &hearing->who, pause_ns)
	                    : 0;
}

/* Each of these three gives 0, an error, or RETRY if it is safe to do again and must be. */

static int learn_pace(struct hearing *hearing)
{
	shm_word *word = &hearing->annex[ANNEX_PACE];
	uint64_t seen = atomic_load(word);
	struct pace pace = pace_of_word(seen);

	if (hearing->report->answer.outcome == OUTCOME_FAILURE)
		return 0;

	struct reaction reaction = pace_learn(&pace, &hearing->exchange);

	if (!pace.resumed_at || word_of_pace(pace) == seen)
		return 0;
	if (!lesson_swap(&hearing->limiter->table, &hearing->ref, word, seen, word_of_pace(pace)))
		return RETRY;
	/* A shorter interval needs no commit, and is too little shorter to wake anyone for. */
	if (!reaction.is_incident)
		return 0;
	if (!entry_touch(&hearing->ref))
		return RETRY;
	record_incident(hearing);
	return reaction.pause_ns > hearing->report->answer.wait_ns
	               ? pause_for(hearing, reaction.pause_ns)
	               : 0;
}

static int learn_outage(struct hearing *hearing)
{
	const struct table *table = &hearing->limiter->table;
	shm_word *word = &hearing->annex[ANNEX_OUTAGE];
	uint64_t seen = atomic_load(word);
	struct outage before = outage_of_word(seen, hearing->exchange.now), outage = before;

	if (hearing->report->answer.outcome == OUTCOME_REFUSAL)
		return 0;

	struct reaction reaction = outage_learn(&outage, &hearing->exchange);

	if (outage.until == before.until && outage.failures == before.failures)
		return 0;
	if (!lesson_swap(table, &hearing->ref, word, seen,
	                 outage.failures ? word_of_outage(outage) : 0) ||
	    !entry_touch(&hearing->ref))
		return RETRY;
	if (reaction.is_incident)
		record_incident(hearing);
	announce_pause(hearing, reaction.pause_ns);
	/* Dying here loses only the wake; waiters look again on a timer (G5). */
	if (!outage.failures && before.failures >= OUTAGE_FAILURES)
		line_ring(table, hearing->ref.entry);
	return 0;
}

static void count_unanswered(const struct record_ref *lease, void *count)
{
	*(uint32_t *)count += !lease_has_flag(lease, LEASE_IS_ANSWERED);
}

/*
 * A grant that found no allowance takes none of it. But it has then reserved its permit before
 * we count those in flight, or commits after we read the control word, and one of us starts again.
 */
static int learn_allowance(struct hearing *hearing)
{
	const struct table *table = &hearing->limiter->table;
	const struct answer *answer = &hearing->report->answer;
	struct entry_ref ref = entry_read(hearing->ref.entry);
	shm_word *word = &hearing->annex[ANNEX_ALLOWANCE];
	uint64_t seen = atomic_load(word);
	struct allowance before = allowance_of_word(seen, hearing->exchange.now),
			 allowance = before;
	uint32_t in_flight = 0;
	int result = 0;

	if (answer->outcome == OUTCOME_FAILURE && answer->quota.remaining < 0)
		return 0;
	if (!entry_has_same_name(&hearing->ref))
		return RETRY;
	if (answer->quota.remaining >= 0 &&
	    (result = visit_holders(table, &ref, count_unanswered, &in_flight)))
		return result;

	struct reaction reaction = allowance_learn(&allowance, &hearing->exchange, in_flight);

	/* A grant that raced our first try took nothing from it, and so is owed nothing back. */
	if (hearing->has_begun_allowance)
		allowance.doubted = 0;
	if (!before.until && !allowance.until)
		return 0;
	if (!lesson_swap(table, &hearing->ref, word, seen,
	                 allowance.until ? word_of_allowance(allowance) : 0))
		return RETRY;
	hearing->has_begun_allowance |= !before.until || before.has_probe;

	bool has_committed = entry_commit(&ref);

	/* Also without the commit, since the next try will not see what was there before. */
	if (before.has_probe || allowance.until < before.until ||
	    (before.doubted && !before.left && allowance.left))
		line_ring(table, ref.entry);
	if (!has_committed)
		return RETRY;
	/* A refusal's wait has been announced already. */
	if (!answer->wait_ns)
		announce_pause(hearing, reaction.pause_ns);
	return 0;
}

/* Finds the key's annex, or makes it if there is something to write. It may leave it NULL. */
static int open_annex(struct hearing *hearing)
{
	struct limiter *limiter = hearing->limiter;
	const struct report *report = hearing->report;
	int error;

	hearing->annex = NULL;
	if (!answer_asks_something(&report->answer)) {
		if (index_find(&limiter->table.keys, report->name, &hearing->ref) &&
		    entry_has_hint(&hearing->ref, HINT_HAS_LESSONS))
			hearing->annex = annex_find(&limiter->table, &hearing->ref);
		return 0;
	}
	if ((error = entry_get(limiter, report->name, NULL, &hearing->ref)) ||
	    (error = entry_add_annex(limiter, &hearing->ref, NULL, &hearing->annex)))
		return error;
	entry_add_hint(&hearing->ref, HINT_HAS_LESSONS);
	return 0;
}

static void date_exchange(struct hearing *hearing)
{
	const struct table *table = &hearing->limiter->table;
	const struct shm_entry *entry = hearing->ref.entry;
	struct exchange *exchange = &hearing->exchange;
	struct record_ref sender = find_sender(table, &hearing->ref, hearing->report);
	uint64_t delay = atomic_load(&entry->words[WORD_DELAY]);

	note_answer(table, &sender, exchange);
	exchange->grants = atomic_load(&entry->grants);
	if (word_delay_until(delay) > exchange->now)
		exchange->spacing_ns = later(exchange->spacing_ns, word_delay_ns(delay));
}

/* Dying between two lessons leaves the later unlearnt, as if the answer had said less. */
static int learn(struct hearing *hearing)
{
	static int (*const steps[])(struct hearing *) = {learn_allowance, learn_pace, learn_outage};
	int result = open_annex(hearing);

	if (result || !hearing->annex)
		return result;
	if (!hearing->exchange.sent_at)
		date_exchange(hearing);
	while (!result && hearing->steps_done < (int)(sizeof(steps) / sizeof(*steps)))
		if (!(result = steps[hearing->steps_done](hearing)))
			hearing->steps_done++;
	return result;
}

/* For a table that has no room for lessons. */
static int pause_blindly(struct hearing *hearing)
{
	const struct answer *answer = &hearing->report->answer;

	hearing->annex = NULL;
	if (answer->outcome == OUTCOME_REFUSAL)
		record_incident(hearing);
	if (answer->wait_ns)
		return 0;
	if (answer->quota.remaining == 0)
		return pause_for(hearing, answer->quota.reset_ns);
	return answer->outcome == OUTCOME_REFUSAL ? pause_for(hearing, BLIND_PAUSE) : 0;
}

/* A member that has gone can be neither named nor counted, so the reporter stands in. */
static void name_and_count(struct hearing *hearing)
{
	const struct table *table = &hearing->limiter->table;
	uint64_t id = hearing->report->member;
	uint32_t member = member_by_id(table, id), index;
	enum outcome outcome = hearing->report->answer.outcome;

	if (member == MEMBERS_MAX || !member_read(table, member, &hearing->who) ||
	    hearing->who.id != id)
		member_read(table, table->self, &hearing->who);
	index = account_of(table, hearing->who.id);
	if (outcome != OUTCOME_SUCCESS && index < accounts_count(table))
		atomic_fetch_add(outcome == OUTCOME_REFUSAL ? &account_at(table, index)->refusals
		                                            : &account_at(table, index)->failures,
		                 1);
}

int listen_to(struct limiter *limiter, const struct report *report)
{
	const struct settings *settings = &report->settings;
	struct hearing hearing = {
		.limiter = limiter,
		.report = report,
		.exchange = {.answer = &report->answer,
	                     .now = table_now(&limiter->table),
	                     .max_pause_ns = settings->max_pause_ns,
	                     .spacing_ns = settings_spacing(settings),
	                     .limit = settings->limit},
	};
	int result;

	name_and_count(&hearing);
	/* First, since it matters most and needs the least room. */
	if ((result = pause_for(&hearing, report->answer.wait_ns)))
		return result;
	if (!table_is_extended(&limiter->table))
		return pause_blindly(&hearing);
	do
		result = learn(&hearing);
	while (result == RETRY);
	if (result == -ENOSPC)
		pause_blindly(&hearing);
	return result;
}
