/* SPDX-License-Identifier: MIT */
#include "proof/chaos/keys.h"

#include <stdio.h>
#include <string.h>

#define TARGET(text, kind) \
	{ \
		text, sizeof(text) - 1, kind \
	}

static char names[KEY_COLD_SITE][96];
static struct domlock_target targets[KEYS] = {
	[KEY_COLD_SITE] = TARGET("https://www.cold.example/page", DOMLOCK_SITE),
	[KEY_SHOP] = TARGET("shop.example", DOMLOCK_SITE),
	[KEY_NEWS] = TARGET("news.example", DOMLOCK_SITE),
	[KEY_NUMERIC_SITE] = TARGET("192.0.2.1", DOMLOCK_SITE),
	[KEY_API_HOST] = TARGET("api.shop.example", DOMLOCK_HOST),
	[KEY_WWW_HOST] = TARGET("www.shop.example", DOMLOCK_HOST),
	[KEY_ADDRESS] = TARGET("192.0.2.1", DOMLOCK_ADDRESS),
	[KEY_NEIGHBOUR] = TARGET("192.0.2.2", DOMLOCK_ADDRESS),
	[KEY_GROUPABLE_ADDRESS] = TARGET("198.51.100.7", DOMLOCK_ADDRESS),
	[KEY_UNLIMITED_ADDRESS] = TARGET("2001:db8::1", DOMLOCK_ADDRESS),
	[KEY_TOTAL] = TARGET("*", DOMLOCK_TOTAL),
};

void keys_init(void)
{
	for (int key = 0; key < KEY_COLD_SITE; key++) {
		const char *end = "/is/so/long/that/the/table/keeps/only/a/digest/of/it";
		int length =
			snprintf(names[key], sizeof(names[key]), "%s/%d%s",
		                 key < HOT_KEYS ? "hot" : "cold", key, key % HOT_KEYS ? "" : end);

		targets[key] = (struct domlock_target){names[key], (size_t)length, DOMLOCK_RAW};
	}
}

const struct domlock_target *key_target(int key)
{
	return &targets[key];
}

const char *key_name(int key)
{
	return targets[key].data;
}

bool key_is_known(uint32_t kind, const char *name, size_t name_length, size_t full_length)
{
	if (kind == DOMLOCK_GROUP)
		return strcmp(name, GROUP_NAME) == 0;
	if (kind == DOMLOCK_SITE && strstr(key_name(KEY_COLD_SITE), name))
		return true;
	for (int key = 0; key < KEYS; key++)
		if (targets[key].kind == kind && targets[key].length == full_length &&
		    memcmp(key_name(key), name, name_length) == 0)
			return true;
	return false;
}

static void need(struct needs *needs, int key)
{
	needs->keys[needs->count++] = key;
}

struct wish key_wish(int key, int address)
{
	struct wish wish = {.target = targets[key]};

	if (wish.target.kind == DOMLOCK_HOST) {
		wish.target.kind = DOMLOCK_SITE;
		need(&wish.needs, KEY_SHOP);
	}
	need(&wish.needs, key);
	if (wish.target.kind != DOMLOCK_SITE)
		return wish;

	if (key == KEY_NUMERIC_SITE) {
		need(&wish.needs, KEY_ADDRESS);
	} else if (address != NO_KEY) {
		wish.address = targets[address].data;
		need(&wish.needs, address);
	}
	need(&wish.needs, KEY_TOTAL);
	return wish;
}

static bool has(const struct needs *needs, int key)
{
	for (int i = 0; i < needs->count; i++)
		if (needs->keys[i] == key)
			return true;
	return false;
}

bool needs_add(struct needs *needs, const struct needs *more)
{
	struct needs sum = *needs;

	for (int i = 0; i < more->count; i++) {
		if (has(&sum, more->keys[i]))
			continue;
		if (sum.count == NEEDS_MAX)
			return false;
		need(&sum, more->keys[i]);
	}
	*needs = sum;
	return true;
}
