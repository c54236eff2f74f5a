/* SPDX-License-Identifier: MIT */
/* The keys that host:, ip: and total: rules add to a request for a site. */
#include "core/fixture.h"

#include <stdlib.h>

#define HOST_KEY(text) TARGET(DOMLOCK_HOST, text)
#define ADDRESS(text) TARGET(DOMLOCK_ADDRESS, text)

/* The scope that refuses a try, or -1 if it is granted. */
static int refuser(domlock *dl, const char *site, const char *address)
{
	struct domlock_result result = ask(dl, REQUEST(SITE(site), AT(address)));

	if (result.status == 0)
		return -1;
	assert_code(result.status, -EAGAIN);
	return (int)result.scope;
}

TEST(plain_calls_obey_host_and_total_rules_that_come_later)
{
	domlock *dl = OPEN(.rules = "* limit=5");
	struct domlock_target *prepared;
	domlock_permit permit;

	assert_ok(domlock_prepare(dl, SITE("https://API.example.com/v1"), &prepared));
	assert_ok(domlock_acquire_target(dl, prepared, 0, &permit));
	assert_ok(domlock_release(dl, permit));
	assert_ok(domlock_rules_set(dl, "host:api.example.com limit=1"));
	assert_ok(domlock_acquire_target(dl, prepared, 0, &permit));
	assert_code(domlock_acquire_target(dl, prepared, 0, &permit), -EAGAIN);
	ck_assert_uint_eq(peek(dl, "api.example.com").scope, DOMLOCK_HOST);
	ck_assert_int_eq(free_permits(dl, "www.example.com"), 4);

	assert_ok(domlock_rules_set(dl, "total:* limit=2"));
	take(dl, "a.example");
	ck_assert_int_eq(free_permits(dl, "b.example"), 1);
	take(dl, "b.example");
	ck_assert_int_eq(refuser(dl, "c.example", NULL), DOMLOCK_TOTAL);
	granted(dl, REQUEST(RAW("not a site")));
	domlock_free(prepared);
	finish(dl);
}
END_TEST

TEST(each_host_has_its_own_permits_within_those_of_its_site)
{
	domlock *dl = OPEN(.rules = "* limit=3 interval=0\nhost:*.example.com limit=1");

	ck_assert_int_eq(refuser(dl, "a.example.com", NULL), -1);
	ck_assert_int_eq(refuser(dl, "a.example.com", NULL), DOMLOCK_HOST);
	ck_assert_int_eq(refuser(dl, "b.example.com", NULL), -1);
	ck_assert_int_eq(refuser(dl, "c.example.com", NULL), -1);
	ck_assert_int_eq(refuser(dl, "d.example.com", NULL), 0);
	finish(dl);
}
END_TEST

TEST(address_is_one_key_however_it_is_spelt_or_given)
{
	domlock *dl = OPEN(.rules = "ip:* limit=1");
	struct domlock_target *prepared;

	ck_assert_int_eq(refuser(dl, "a.example", "192.0.2.7"), -1);
	ck_assert_int_eq(refuser(dl, "b.example", "::ffff:192.0.2.7"), DOMLOCK_ADDRESS);
	ck_assert_int_eq(refuser(dl, "http://192.0.2.7:8080/", NULL), DOMLOCK_ADDRESS);
	ck_assert_int_eq(refuser(dl, "http://[2001:db8::1]/", NULL), -1);
	ck_assert_int_eq(refuser(dl, "b.example", "2001:DB8:0::1"), DOMLOCK_ADDRESS);
	ck_assert_int_eq(refuser(dl, "b.example", "192.0.2.8"), -1);
	/* Its first grant, with no address, leaves a memo that needs nothing more. */
	assert_ok(domlock_prepare(dl, SITE("c.example"), &prepared));
	granted(dl, REQUEST(prepared));
	ck_assert_uint_eq(ask(dl, REQUEST(prepared, AT("192.0.2.7"))).scope, DOMLOCK_ADDRESS);
	domlock_free(prepared);
	finish(dl);
}
END_TEST

TEST(range_in_a_group_shares_its_permits)
{
	domlock *dl = OPEN(.rules = "ip:192.0.2.0/24 group=rack limit=2");

	ck_assert_int_eq(refuser(dl, "a.example", "192.0.2.1"), -1);
	ck_assert_int_eq(refuser(dl, "b.example", "192.0.2.255"), -1);
	ck_assert_int_eq(refuser(dl, "c.example", "192.0.2.3"), DOMLOCK_ADDRESS);
	ck_assert_int_eq(refuser(dl, "c.example", "192.0.3.0"), -1);
	finish(dl);
}
END_TEST

TEST(scope_without_a_limit_paces_any_number_of_holders)
{
	domlock *dl = OPEN(.rules = "total:* interval=1ms rate=2000/1h", .max_keys = 4000,
	                   .max_leases = 2000);

	for (int i = 0; i < 2000; i++, clock_advance(MS)) {
		take(dl, numbered("%d.example", i));
		ck_assert_int_eq(refuser(dl, "another.example", NULL), DOMLOCK_TOTAL);
	}
	ck_assert_int_eq(peek(dl, "another.example").window_ns, 3600 * SECOND);
	ck_assert_uint_eq(state_of(dl, TOTAL).limit, DOMLOCK_NO_LIMIT);
	finish(dl);
}
END_TEST

TEST(group_of_hosts_without_a_limit_paces_any_number_of_holders)
{
	domlock *dl = OPEN(.rules = "host:* group=g interval=1ms\ntotal:* limit=1024",
	                   .max_keys = 4000, .max_leases = 4000);
	const struct domlock_answer refusal = {.size = sizeof(refusal), .status = 429};
	domlock_permit permit = 0;

	for (int i = 0; i < 1024; i++, clock_advance(MS))
		permit = take(dl, numbered("%d.example", i));
	/* The group has no record of this holder, so its site hears it. */
	assert_ok(domlock_report(dl, permit, &refusal));
	ck_assert_int_gt(key_state(dl, "1023.example").learnt_interval_ns, 0);

	assert_ok(domlock_rules_remove(dl, "total:*"));
	for (int i = 1024; i < 1200; i++, clock_advance(MS)) {
		take(dl, numbered("%d.example", i));
		ck_assert_int_eq(peek(dl, "another.example").retry_ns, MS);
	}
	finish(dl);
}
END_TEST

TEST(sites_of_one_request_share_one_permit_of_the_total)
{
	domlock *dl = OPEN(.rules = "total:* limit=1\nip:* limit=1 rate=9/1h");
	const struct domlock_target sites[] = {*SITE("a.example"), *SITE("b.example")};
	const char *const addresses[] = {"192.0.2.1", "192.0.2.1"};
	struct domlock_request *request =
		REQUEST(sites, .flags = DOMLOCK_ALL, .addresses = addresses, .cost = 2);

	request->count = 2;
	granted(dl, request);
	assert_ok(domlock_charge(dl, request, 3));
	ck_assert_uint_eq(stats_of(dl).leases.used, 4);
	ck_assert_uint_eq(state_of(dl, ADDRESS("192.0.2.1")).rate[0].used, 5);
	finish(dl);
}
END_TEST

TEST(any_of_many_takes_a_site_whose_scopes_allow_it)
{
	domlock *dl = OPEN(.rules = "ip:* limit=1");
	const struct domlock_target sites[] = {*SITE("a.example"), *SITE("b.example"),
	                                       *SITE("c.example")};
	const char *const addresses[] = {"192.0.2.1", "192.0.2.1", "192.0.2.2"};
	struct domlock_request *request = REQUEST(sites, .addresses = addresses);

	request->count = 3;
	granted(dl, REQUEST(SITE("d.example"), AT("192.0.2.1")));

	struct domlock_result first = ask(dl, request);
	domlock_ticket ticket = queue_request(dl, request);

	ck_assert(first.status == 0 && first.index == 2);
	await_waiting_for(dl, ADDRESS("192.0.2.1"), 2);
	assert_ok(domlock_release(dl, first.permit));
	ck_assert_uint_eq(outcome(dl, ticket, DOMLOCK_FOREVER).index, 2);
	ck_assert_uint_eq(stats_of(dl).places.used, 0);
	finish(dl);
}
END_TEST

TEST(operator_can_pause_and_revoke_by_scope_but_only_where_a_rule_covers_it)
{
	domlock *dl = OPEN(.rules = "host:a.example.com interval=1ns\ntotal:* limit=9");
	domlock_permit permit = take(dl, "a.example.com");
	size_t count;

	take(dl, "b.example.com");
	assert_ok(domlock_revoke(dl, HOST_KEY("https://A.example.com/x"), &count));
	ck_assert(count == 1 && domlock_holds(dl, permit, NULL) == -ESTALE);
	assert_ok(domlock_pause(dl, TOTAL, SECOND));
	ck_assert_uint_eq(peek(dl, "c.example").reason, DOMLOCK_PAUSED);
	assert_ok(domlock_resume(dl, TOTAL));
	take(dl, "c.example");
	assert_cause(domlock_pause(dl, HOST_KEY("b.example.com"), SECOND), -EINVAL,
	             "no rule covers host:b.example.com");
	assert_cause(ask(dl, REQUEST(ADDRESS("::1"))).status, -EINVAL, "no rule covers ip:::1");
	finish(dl);
}
END_TEST

TEST(program_that_does_not_ask_is_shown_no_new_kind_of_key)
{
	domlock *dl = OPEN(.rules = "host:* limit=1\ntotal:* limit=9\nip:* group=g interval=1h"),
		*asking = OPEN();
	struct domlock_event event = {.size = sizeof(event)};

	take(dl, "192.0.2.7");
	ck_assert(count_keys(dl, 0) == 1 && count_keys(dl, DOMLOCK_SCOPES_TOO) == 4);
	assert_ok(domlock_watch(dl, DOMLOCK_EVENT_PAUSED));
	assert_ok(domlock_watch(asking, DOMLOCK_EVENT_PAUSED | DOMLOCK_WATCH_SCOPES));
	assert_ok(domlock_pause(dl, TOTAL, SECOND));
	assert_code(domlock_next_event(dl, &event), -EAGAIN);
	assert_ok(domlock_next_event(asking, &event));
	ck_assert(event.kind == DOMLOCK_TOTAL && strcmp(event.name, "*") == 0);
	finish(asking);
	finish(dl);
}
END_TEST

static int spell_need(const struct domlock_description *key, void *text)
{
	sprintf(strchr(text, '\0'), "%d %s %s; ", (int)key->kind, key->key, key->limit_rule);
	return 0;
}

TEST(needs_of_a_target_are_listed_with_their_rules)
{
	domlock *dl = OPEN(.rules = "* limit=2\nhost:*.example.com limit=1\nip:10.0.0.0/8 "
	                            "limit=4\ntotal:* limit=5");
	char all[256] = "", few[256] = "";

	assert_ok(
		domlock_list_needs(dl, SITE("http://a.example.com/"), "10.1.2.3", spell_need, all));
	ck_assert_str_eq(all, "0 example.com *; 4 a.example.com host:*.example.com; "
	                      "5 10.1.2.3 ip:10.0.0.0/8; 6 * total:*; ");
	assert_ok(domlock_list_needs(dl, SITE("a.example"), "11.1.2.3", spell_need, few));
	ck_assert_str_eq(few, "0 a.example *; 6 * total:*; ");
	finish(dl);
}
END_TEST

TEST(addresses_are_needed_only_while_there_is_a_rule_for_one)
{
	domlock *dl = OPEN(), *other = OPEN();

	assert_ok(domlock_rules_set(other, "total:* limit=9"));
	assert_ok(domlock_rules_set(other, "host:a.example limit=1"));
	ck_assert_int_eq(domlock_needs_addresses(dl), 0);
	for (int i = 0; i < 2; i++) {
		assert_ok(
			domlock_rules_set(other, i ? "ip:* limit=1" : "ip:2001:db8::/32 limit=2"));
		ck_assert_int_eq(domlock_needs_addresses(dl), 1);
		assert_ok(domlock_rules_remove(other, i ? "ip:*" : "ip:2001:db8::/32"));
		ck_assert_int_eq(domlock_needs_addresses(dl), 0);
	}
	domlock_close(other);
	finish(dl);
}
END_TEST

TEST(bad_address_or_scope_is_an_error_that_changes_nothing)
{
	static const char *const bad[] = {"",           "a.example",  "10.1",     "010.0.0.1",
	                                  "1.2.3.4:80", "1.2.3.0/24", "1.2.3.256"};
	domlock *dl = OPEN();
	size_t index;

	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++)
		assert_cause(ask(dl, REQUEST(SITE("a.example"), AT(bad[i]))).status, -EINVAL,
		             "is not an IP address");
	assert_cause(ask(dl, REQUEST(RAW("a"), AT("::1"))).status, -EINVAL, "only a site");
	assert_cause(ask(dl, REQUEST(TARGET(DOMLOCK_TOTAL, "all"))).status, -EINVAL, "total:*");
	assert_cause(domlock_shard(dl, TOTAL, (const char *const[]){"n"}, 1, &index), -EINVAL,
	             "counts its own");
	ck_assert_int_eq(count_keys(dl, DOMLOCK_IDLE_TOO | DOMLOCK_SCOPES_TOO), 0);
	finish(dl);
}
END_TEST

#define assert_needs_format_2(call) assert_cause(call, -EINVAL, "without --format 1")

TEST(format_1_refuses_all_of_this_and_names_the_cure)
{
	static const char *const rules[] = {"* rate=1/s", "* rate=none", "host:* limit=1",
	                                    "ip:* limit=1", "total:* limit=1"};
	const struct domlock_options options = {.size = sizeof(options),
	                                        .format = 1,
	                                        .rules = rules[0],
	                                        .rules_length = strlen(rules[0])};
	domlock *dl;

	assert_needs_format_2(domlock_open(NULL, &options, &dl));
	assert_code(domlock_remove(NULL, 0), -ENOENT);
	dl = OPEN(.format = 1);

	uint64_t generation = stats_of(dl).rules_generation;

	for (size_t i = 0; i < sizeof(rules) / sizeof(*rules); i++) {
		assert_needs_format_2(domlock_rules_set(dl, rules[i]));
		assert_needs_format_2(domlock_rules_load(dl, rules[i], strlen(rules[i]), "f"));
	}
	assert_needs_format_2(ask(dl, ALL_OF("ab")).status);
	assert_needs_format_2(ask(dl, REQUEST(RAW("a"), .cost = 2)).status);
	assert_needs_format_2(ask(dl, REQUEST(SITE("a.example"), AT("::1"))).status);
	assert_needs_format_2(domlock_charge(dl, REQUEST(RAW("a")), 1));
	assert_needs_format_2(domlock_pause(dl, TOTAL, SECOND));
	ck_assert(stats_of(dl).format == 1 && stats_of(dl).rules_generation == generation);
	ck_assert_int_eq(count_keys(dl, DOMLOCK_IDLE_TOO), 0);
	granted(dl, ALL_OF("a", .cost = 1));
	finish(dl);
}
END_TEST
