/* SPDX-License-Identifier: MIT */
/* Listing keys with their holders and waiters. Nothing here writes to the table. */
#include "api/handle.h"
#include "permit/bundle.h"
#include "permit/delay.h"
#include "permit/incident.h"
#include "permit/key_state.h"
#include "permit/lease.h"
#include "permit/line.h"
#include "permit/pacing.h"

enum { PLACES_MOST = 1 + BITS(CONTROL_DETAIL_BITS - PERMIT_BLOCKS_BITS) * ENTRY_WORDS };

struct listed_place {
	struct domlock_place_info info; /* first, so that a pointer to it leads here */
	struct domlock_member_info member;
	int64_t rank;
};

/* What a visitor is shown of one key. It has room for the largest, but unused pages are free. */
struct key_report {
	domlock *dl;
	const struct table *table;
	struct caller onlooker; /* whose try `reason` is about */
	int64_t now;
	enum domlock_kind kind; /* that was asked about, where `info` may be of a group */
	struct domlock_key_info info;
	struct domlock_incident incident;
	char name[DOMLOCK_RAW_MAX + 1];
	const struct domlock_holder_info *holder_order[PERMIT_WORDS_MAX];
	const struct domlock_place_info *place_order[PLACES_MOST];
	struct {
		struct domlock_holder_info info;
		struct domlock_member_info member;
	} holders[PERMIT_WORDS_MAX];
	struct listed_place places[PLACES_MOST];
};

static int oldest_holder_first(const void *a, const void *b)
{
	const struct domlock_holder_info *const *x = a, *const *y = b;

	return ((*x)->held_ns < (*y)->held_ns) - ((*x)->held_ns > (*y)->held_ns);
}

static int in_order_of_line(const void *a, const void *b)
{
	const struct listed_place *x = (const void *)*(const struct domlock_place_info *const *)a;
	const struct listed_place *y = (const void *)*(const struct domlock_place_info *const *)b;

	return (x->rank > y->rank) - (x->rank < y->rank);
}

/* Adds the holder of the lease that `value`, just read from `word`, names, if it still stands. */
static int report_holder(const shm_word *word, uint64_t value, struct key_report *report)
{
	const struct table *table = report->table;
	size_t *count = &report->info.holder_count;
	struct holder holder;
	int result = lease_judge(table, word, value, &report->now, &holder);

	if (result || holder.ending != DOMLOCK_RELEASED || *count == PERMIT_WORDS_MAX)
		return result < 0 ? result : 0;

	struct domlock_member_info *member = &report->holders[*count].member;

	report->holders[*count].info = (struct domlock_holder_info){
		.member = member,
		.held_ns = later(report->now - holder.since, 0),
		.left_ns = holder.deadline ? deadline_time(holder.deadline) - report->now
	                                   : DOMLOCK_FOREVER,
		.token = atomic_load(&lease_of(&holder.lease)->token),
	};
	report->holder_order[*count] = &report->holders[*count].info;
	*count += member_read(table, record_owner(holder.lease.state), member) &&
	          atomic_load(word) == value;
	return 0;
}

static int report_holders(const struct entry_ref *ref, struct key_report *report)
{
	struct array_iter iter = array_begin(report->table, ref, ARRAY_PERMITS);
	int error = 0;

	for (const shm_word *word; !error && (word = array_next(&iter));) {
		uint64_t value = atomic_load(word);

		if (word_tag(value) == TAG_LEASE)
			error = report_holder(word, value, report);
	}
	return error ? error : iter.result;
}

static int report_straggler(const struct record_ref *lease, bool is_shared, void *context)
{
	struct key_report *report = context;

	(void)is_shared;
	return report_holder(record_word(report->table, lease), word_of_record(TAG_LEASE, lease),
	                     report);
}

static int report_places(const struct entry_ref *ref, struct key_report *report)
{
	struct line_iter iter = line_begin(report->table, ref);
	struct domlock_key_info *info = &report->info;
	int64_t now = report->now;
	struct place place;

	while (info->place_count < PLACES_MOST && line_next(&iter, NEVER, &place)) {
		struct listed_place *listed = &report->places[info->place_count];

		if (!member_read(report->table, place.member, &listed->member))
			continue;
		listed->rank = place.rank;
		listed->info = (struct domlock_place_info){
			.member = &listed->member,
			.waited_ns = later(now - place.since, 0),
			.waiting = place.waiting,
			.is_silent = place_is_silent(&place, now),
		};
		report->place_order[info->place_count++] = &listed->info;
		info->waiting += place.waiting;
		if (info->reason == DOMLOCK_READY &&
		    place_holds_up_newcomer(&place, report->onlooker.priority, now))
			info->reason = DOMLOCK_BUSY;
	}
	return iter.words.result;
}

/* Starts the report afresh. */
static void report_settings(const struct name *name, const void *bytes, size_t length,
                            const struct settings *settings, struct key_report *report)
{
	report->now = table_now(report->table);
	report->kind = shape_key_kind(name->shape);
	memcpy(report->name, bytes, length);
	report->name[length] = '\0';
	report->info = (struct domlock_key_info){
		.name = report->name,
		.name_length = length,
		.full_length = name_length(name),
		.id = name->hash,
		.kind = shape_key_kind(name->shape),
		.limit = limit_as_shown(settings->limit),
		.gap_ns = settings->gap_ns,
		.interval_ns = settings->interval_ns,
		.holders = report->holder_order,
		.places = report->place_order,
		.gap_factor = factor_as_shown(settings->gap_factor),
		.allowance = -1,
	};
	rate_describe(&settings->rate, report->info.rate);
}

/* Returns whether the key is kept for what has been charged to it, under these rules or earlier. */
static bool report_quota(const struct entry_ref *ref, const struct rate *rate,
                         struct key_state *state, struct key_report *report)
{
	struct quota quota;

	quota_read(report->table, ref, rate, 1, &quota);
	admission_apply_quota(&quota, state);
	for (int i = 0; i < rate_windows(rate); i++) {
		report->info.rate[i].used = quota.used[i];
		report->info.entries += quota.lacks_blocks ? 0 : WINDOW_BLOCKS;
	}
	return annex_time(report->table, ref, ANNEX_KEPT_UNTIL) > report->now;
}

static void report_lessons(const struct lessons *lessons, struct key_report *report)
{
	struct domlock_key_info *info = &report->info;

	if (!lessons->annex)
		return;
	info->learnt_interval_ns = lessons->interval_ns;
	info->failures = lessons->failures;
	if (lessons->allowance.until > report->now && !lessons->allowance.has_probe) {
		info->allowance = lessons->allowance.left;
		info->allowance_left_ns = lessons->allowance.until - report->now;
	}
	if (incident_read(report->table, lessons->annex, &report->incident))
		info->incident = &report->incident;
}

/* A host's delay binds only while its site's entry leads requests to it, which may go first. */
static bool is_orphaned(const struct key_report *report, const struct key *host)
{
	struct scratch site;
	struct policy policy;

	return policy_get(&report->dl->limiter, host, &policy) == 0 &&
	       (policy.is_uncovered || policy.is_grouped) &&
	       key_of_site(report->dl, host, &site) == 0 &&
	       !site_has_host_delays(report->table, &site.key);
}

static bool shows_orphaned_host(const struct key_report *report)
{
	const struct domlock_key_info *info = &report->info;
	struct key host;

	if (info->kind != DOMLOCK_HOST || info->name_length != info->full_length)
		return false;
	key_make(report->table, DOMLOCK_HOST, info->name, info->name_length, &host);
	return is_orphaned(report, &host);
}

/* A key may change while it is read. Only one that was recycled meanwhile gives RETRY. */
static int report_state(struct table *table, const struct entry_ref *ref,
                        const struct settings *settings, struct key_report *report,
                        bool *out_is_in_use)
{
	struct domlock_key_info *info = &report->info;
	int64_t now = report->now;
	struct key_state state; /* zeroing all of it would be a twentieth of a listing */

	state.may_write = false;
	state.holders = NULL;
	state.now = now;

	int result = key_state_read(table, ref, settings, &state);

	if (result)
		return result;
	info->entries = array_entries(table, ref) + entry_has_hint(ref, HINTS_OF_ANNEX);
	if (state.delay_ns && shows_orphaned_host(report))
		state.delay_ns = state.delay_until = 0;
	report_lessons(&state.lessons, report);

	bool has_charges = report_quota(ref, &settings->rate, &state, report);

	info->reason = state.reason;
	info->delay_ns = state.delay_ns;
	info->delay_left_ns = later(state.delay_until - now, 0);
	info->pause_left_ns = later(state.paused_until - now, 0);
	info->rest_left_ns = later(state.rest_until - now, 0);
	info->grants = atomic_load(&ref->entry->grants);
	if ((result = report_holders(ref, report)) ||
	    (line_may_have_places(ref) && (result = report_places(ref, report))))
		return result;

	int64_t granted = word_time(state.granted_value);
	bool is_kept = info->holder_count || info->place_count || state.resting ||
	               state.paused_until || (granted && granted + settings->interval_ns > now) ||
	               delay_keeps_key(ref, &state) || has_charges;

	info->is_cached = !is_kept && (state.delay_ns || info->learnt_interval_ns ||
	                               info->failures || info->allowance >= 0);
	*out_is_in_use = is_kept || info->is_cached;
	return entry_has_same_name(ref) ? 0 : RETRY;
}

/* A host keeps its delay to itself, also in a group. */
static void report_own_delay(const struct key *host, struct key_report *report)
{
	uint64_t delay = key_delay(report->table, host);

	if (word_delay_ns(delay) > report->info.delay_ns && !is_orphaned(report, host)) {
		report->info.delay_ns = word_delay_ns(delay);
		report->info.delay_left_ns = word_delay_until(delay) - report->now;
	}
}

static int report_target(domlock *dl, const struct domlock_target *target,
                         struct key_report *report)
{
	struct table *table = &dl->limiter.table;
	struct scratch scratch;
	struct policy policy;
	struct refusal refusal;
	struct entry_ref ref;
	const struct key *key;
	bool is_in_use;
	int result;

	if ((result = target_key(dl, target, &scratch, &key)))
		return result;
	do {
		if ((result = policy_get(&dl->limiter, key, &policy)))
			return result;

		const struct name *name = policy_name(&policy, key);

		if (policy.is_grouped)
			report_settings(name, name->words, name_known_length(name),
			                &policy.settings, report);
		else
			report_settings(name, key->bytes, key->length, &policy.settings, report);
		result = index_find(&table->keys, name, &ref)
		                 ? report_state(table, &ref, &policy.settings, report, &is_in_use)
		                 : 0;
		if (!result)
			result = policy_visit_stragglers(&dl->limiter, key, &policy,
			                                 report_straggler, report);
	} while (result == RETRY);

	report->kind = key->kind;
	if (key->kind == DOMLOCK_HOST && policy.is_grouped)
		report_own_delay(key, report);
	if (!result && bundle_peek(&dl->limiter, key, 1, &report->onlooker, &refusal) == -EAGAIN)
		report->info.reason = refusal.reason;
	return result;
}

/* RETRY: there is nothing to show. */
static int report_entry(struct limiter *limiter, struct shm_entry *entry, uint64_t flags,
                        struct key_report *report)
{
	struct table *table = &limiter->table;
	struct entry_ref ref = entry_read(entry);
	struct settings settings;
	struct name name;
	bool is_in_use = false, shows_idle = flags & DOMLOCK_IDLE_TOO;
	int result;

	if (control_state(ref.control) != ENTRY_LIVE || !shape_is_key(ref.identity) ||
	    (!shows_idle && entry_is_blank(&ref)))
		return RETRY;
	name_read(table, entry, &name);
	if ((result = policy_settings(limiter, &name, &settings)))
		return result;
	if (!name_is_whole(&name))
		settings.limit = (uint32_t)later(atomic_load(&entry->last_limit), 1);
	/* Only a group of scopes has no limit, which an older program would take for a number. */
	if (!(flags & DOMLOCK_SCOPES_TOO) &&
	    (kind_is_scope(shape_key_kind(name.shape)) || settings.limit == LIMIT_NONE))
		return RETRY;
	report_settings(&name, name.words, name_known_length(&name), &settings, report);
	result = report_state(table, &ref, &settings, report, &is_in_use);
	return result == 0 && !is_in_use && !shows_idle ? RETRY : result;
}

static int present(struct key_report *report, domlock_key_visitor *visit, void *context)
{
	struct domlock_key_info *info = &report->info;
	int64_t sites_pause_ns = sites_paused_until(report->table, report->kind) - report->now;

	if (sites_pause_ns > 0) {
		info->pause_left_ns = later(info->pause_left_ns, sites_pause_ns);
		info->reason = info->reason == DOMLOCK_BLOCKED ? DOMLOCK_BLOCKED : DOMLOCK_PAUSED;
	}
	/* Nearly every key has nothing to sort, and the calls would be a tenth of a listing. */
	if (info->holder_count > 1)
		qsort(report->holder_order, info->holder_count, sizeof(void *),
		      oldest_holder_first);
	if (info->place_count > 1)
		qsort(report->place_order, info->place_count, sizeof(void *), in_order_of_line);
	return visit(info, context);
}

HOT int domlock_list_keys(domlock *dl, const struct domlock_target *target, uint64_t flags,
                          domlock_key_visitor *visit, void *context)
{
	int result;

	if ((result = handle_check(dl, NEED_HEALTH)) || (result = require(visit)))
		return result;
	if (flags & ~(uint64_t)(DOMLOCK_IDLE_TOO | DOMLOCK_SCOPES_TOO))
		return error_set(-EINVAL, "unknown flags for listing keys");

	struct key_report *report = malloc(sizeof(*report));
	struct table *table = &dl->limiter.table;

	if (!report)
		return error_plain(-ENOMEM);
	report->dl = dl;
	report->table = table;
	report->onlooker = (struct caller){.priority = dl->priority, .is_read_only = true};
	if (target && !(result = report_target(dl, target, report)))
		result = present(report, visit, context);
	for (uint32_t index = 0; !target && !result && index < table->keys.count; index++) {
		int found = report_entry(&dl->limiter, &table->keys.entries[index], flags, report);

		if (found != RETRY)
			result = found ? found : present(report, visit, context);
	}
	free(report);
	return result;
}
