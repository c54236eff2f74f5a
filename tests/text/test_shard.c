/* SPDX-License-Identifier: MIT */
#include "keys/shard.h"
#include "support/runner.h"
#include "text/system_sites.h"

#include <errno.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NODES = 10 };

static const char *const nodes[NODES] = {"node0", "node1", "node2", "node3", "node4",
                                         "node5", "node6", "node7", "node8", "node9"};
static const char *const reversed[NODES] = {"node9", "node8", "node7", "node6", "node5",
                                            "node4", "node3", "node2", "node1", "node0"};

static size_t owner(enum domlock_kind kind, const char *key, const char *const *among, size_t count)
{
	size_t index = SIZE_MAX;

	return shard_pick(kind, key, strlen(key), among, count, &index) == 0 ? index : SIZE_MAX;
}

/* Worked out apart from this code, from the formula in shard.h. They must never change. */
TEST(answers_are_the_same_in_every_release_and_order)
{
	static const struct {
		const char *key;
		size_t owners[3]; /* by kind */
	} pinned[] = {
		{"example.com", {5, 5, 4}}, {"wordpress.com", {0, 8, 2}},
		{"bbc.co.uk", {1, 5, 0}},   {"192.0.2.1", {5, 5, 1}},
		{"cdn", {2, 8, 2}},         {"a-name-of-more-than-thirty-two-bytes.org", {1, 1, 1}},
	};

	for (size_t i = 0; i < sizeof(pinned) / sizeof(*pinned); i++) {
		for (enum domlock_kind kind = DOMLOCK_SITE; kind <= DOMLOCK_GROUP; kind++) {
			size_t expected = pinned[i].owners[kind];

			ck_assert_uint_eq(owner(kind, pinned[i].key, nodes, NODES), expected);
			ck_assert_uint_eq(owner(kind, pinned[i].key, reversed, NODES),
			                  NODES - 1 - expected);
		}
	}
}
END_TEST

struct tally {
	size_t keys, owned[NODES];
	size_t strays; /* keys that adding the last node moved to some other */
};

static void count_key(struct tally *tally, const char *key)
{
	size_t after = owner(DOMLOCK_SITE, key, nodes, NODES);

	if (after >= NODES)
		ck_abort_msg("%s has no owner", key);
	tally->keys++;
	tally->owned[after]++;
	tally->strays += after != NODES - 1 && after != owner(DOMLOCK_SITE, key, nodes, NODES - 1);
}

/* The last node's share is what moved. For 20,000 keys, 8% is nearly four standard deviations. */
static void expect_even(const struct tally *tally)
{
	ck_assert_uint_ge(tally->keys, 20000);
	ck_assert_uint_eq(tally->strays, 0);
	for (size_t node = 0; node < NODES; node++)
		ck_assert_double_eq_tol((double)tally->owned[node] * NODES / (double)tally->keys, 1,
		                        0.08);
}

TEST(a_tenth_node_takes_a_tenth_of_the_keys_and_moves_no_others)
{
	struct tally tally = {0};
	char key[32];

	for (int i = 0; i < 20000; i++) {
		snprintf(key, sizeof(key), "site%d.com", i);
		count_key(&tally, key);
	}
	expect_even(&tally);
}
END_TEST

static int compare_keys(const void *a, const void *b)
{
	return strcmp(a, b);
}

TEST(real_sites_are_spread_evenly)
{
	const char *data = getenv("DOMLOCK_TEST_DATA");
	char text[PATH_MAX];
	struct tally tally = {0};
	struct site site;
	void *seen = NULL;

	if (!data || !*data)
		test_skip("DOMLOCK_TEST_DATA is not set");
	snprintf(text, sizeof(text), "%s/smallweb-urls.txt", data);

	FILE *urls = fopen(text, "r");

	ck_assert_ptr_nonnull(urls);
	while (fgets(text, sizeof(text), urls)) {
		if (sites_key(system_sites(false), text, strlen(text), &site) != 0)
			ck_abort_msg("%s has no key", text);
		if (!tfind(site.key, &seen, compare_keys)) {
			tsearch(strdup(site.key), &seen, compare_keys);
			count_key(&tally, site.key);
		}
	}
	tdestroy(seen, free);
	fclose(urls);
	expect_even(&tally);
}
END_TEST

static void expect_refused(const char *const *list, size_t count, const char *cause)
{
	size_t index;

	ck_assert_int_eq(shard_pick(DOMLOCK_SITE, "a.com", 5, list, count, &index), -EINVAL);
	ck_assert_ptr_nonnull(strstr(domlock_explain(-EINVAL), cause));
}

TEST(a_bad_list_of_nodes_is_refused)
{
	expect_refused(nodes, 0, "empty");
	expect_refused(NULL, 1, "empty");
	expect_refused((const char *[]){"a", ""}, 2, "node 2 of 2");
	expect_refused((const char *[]){NULL, "a"}, 2, "node 1 of 2");
	for (size_t i = 0; i < 3; i++)
		expect_refused((const char *[]){"node0", "node1", "node2", nodes[i]}, 4, nodes[i]);
}
END_TEST
