/* SPDX-License-Identifier: MIT */
/* Finding the key that an answer is about, and what the rules say of it. */
#include "api/handle.h"
#include "permit/block.h"
#include "permit/lease.h"
#include "permit/listen.h"
#include "permit/permit.h"
#include "permit/rules_copy.h"
#include "permit/tie.h"

static int check_answer(const struct domlock_answer *answer)
{
	if (answer->status && (answer->status < 100 || answer->status > 999))
		return error_set(-EINVAL, "a status is from 100 to 999, or 0 if no answer came");
	if (!answer->headers && answer->headers_length)
		return error_set(-EINVAL, "the headers are NULL, but have a length");
	if (answer->headers_length > DOMLOCK_HEADERS_MAX)
		return error_set(-EMSGSIZE,
		                 "an answer's headers may have %d bytes, and these have %zu",
		                 DOMLOCK_HEADERS_MAX, answer->headers_length);
	return 0;
}

/* The site's rules pace the host's requests too, and cap its pauses unless its own rules do. */
static int add_rules_of_site(domlock *dl, const struct key *host, struct settings *settings)
{
	struct domlock_description description;
	const struct rules_copy *rules;
	struct scratch site;
	struct settings of_site;
	int error;

	if ((error = key_of_site(dl, host, &site)) || (error = rules_get(&dl->limiter, &rules)))
		return error;
	ruleset_describe(rules->set, DOMLOCK_HOST, host->bytes, host->length, &description);
	ruleset_match(rules->set, DOMLOCK_SITE, site.key.bytes, site.key.length, &of_site);
	if (!description.max_pause_rule[0])
		settings->max_pause_ns = of_site.max_pause_ns;
	settings->interval_ns = later(settings->interval_ns, settings_spacing(&of_site));
	settings->limit = (uint32_t)earlier(settings->limit, of_site.limit);
	return 0;
}

static int report_on(domlock *dl, const struct key *key, const struct report *given)
{
	struct report report = *given;
	struct policy policy;
	int error;

	if ((error = policy_get(&dl->limiter, key, &policy)) ||
	    (error = policy_require_cover(&policy, key)))
		return error;
	report.name = policy_name(&policy, key);
	report.settings = policy.settings;
	if (key->kind == DOMLOCK_HOST && answer_asks_something(&report.answer))
		error = add_rules_of_site(dl, key, &report.settings);
	return error ? error : listen_to(&dl->limiter, &report);
}

static int report_on_target(domlock *dl, const struct domlock_target *target,
                            const struct report *report)
{
	const struct rules_copy *rules;
	struct scratch scratch;
	const struct key *key;
	struct key host;
	int error;

	if ((error = target_key(dl, target, &scratch, &key)) ||
	    (error = rules_get(&dl->limiter, &rules)))
		return error;
	if (ruleset_has_scopes(rules->set) && key_of_host(&dl->limiter.table, key, &host) &&
	    ruleset_covers_host(rules->set, host.bytes, host.length))
		key = &host;
	return report_on(dl, key, report);
}

static int report_on_lease(domlock *dl, const struct record_ref *lease, const struct report *report)
{
	struct policy policy;
	struct scratch site;
	struct key key;
	int error = lease_copy_key(&dl->limiter, lease, &key);

	if (error)
		return error;
	/* The host's rule may have gone since the grant. */
	if (key.kind != DOMLOCK_HOST ||
	    (!(error = policy_get(&dl->limiter, &key, &policy)) && !policy.is_uncovered))
		error = report_on(dl, &key, report);
	else if (!error && !(error = key_of_site(dl, &key, &site)))
		error = report_on(dl, &site.key, report);
	key_drop(&key);
	return error;
}

static bool key_has_lessons(const struct table *table, const struct record_ref *lease)
{
	return entry_has_hint(&(struct entry_ref){.entry = record_entry(table, lease)},
	                      HINT_HAS_LESSONS);
}

/*
 * The usual case: under the rules of its grant, no key of the permit has learnt anything that
 * could be undone. The hearer's lease alone does not tell, since another may be in its group.
 */
static bool success_is_no_news(const struct table *table, const struct record_ref *lead)
{
	struct tied tied;

	if (lease_predates(lead, rules_generation(table)))
		return false;
	if (!lease_has_flag(lead, LEASE_IS_TIED))
		return !key_has_lessons(table, lead);
	ties_gather(table, lead, &tied);
	for (size_t i = 0; i < tied.count; i++)
		if (key_has_lessons(table, &tied.leases[i]))
			return false;
	return true;
}

int domlock_report(domlock *dl, domlock_permit permit, const struct domlock_answer *answer)
{
	struct domlock_answer given;
	struct record_ref lead, hearer;
	int error;

	if ((error = handle_check(dl, NEED_ALL)) || (error = require(answer)) ||
	    (error = sized_read(&given, sizeof(given), answer)) || (error = check_answer(&given)))
		return error;

	struct table *table = &dl->limiter.table;
	struct span headers = span_of(given.headers ? given.headers : "", given.headers_length);
	unsigned status = (unsigned)given.status;
	bool is_held = permit_find(table, permit, &lead, &hearer);
	bool has_limits = headers_mention_limits(headers);

	if (!given.target && !is_held)
		return error_set(-ESTALE, "the permit is not held; give the report a target");
	if (!given.target && !has_limits && status_outcome(status) == OUTCOME_SUCCESS &&
	    success_is_no_news(table, &lead))
		return 0;

	struct report report = {.answer = answer_of_status(status),
	                        .member = !permit && given.member ? given.member : 0};
	int64_t unix_ns = has_limits ? clock_read(CLOCK_REALTIME) : 0;

	if (has_limits)
		answer_read(status, headers, (struct unix_time){unix_ns / SECOND, unix_ns % SECOND},
		            &report.answer);
	if (is_held)
		report.lease = lead;
	error = given.target ? report_on_target(dl, given.target, &report)
	                     : report_on_lease(dl, &hearer, &report);
	return table_count_if_full(table, error);
}
