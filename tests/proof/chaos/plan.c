/* SPDX-License-Identifier: MIT */
#include "proof/chaos/plan.h"

#include "sys/hash.h"

#include <stdio.h>

/* A setting lasts for several epochs, so that most grants have just one limit to obey. */
enum { EPOCHS_PER_SETTING = 8 };

enum { SETTING_GROUP = KEYS, SETTING_COLD, SETTING_MEMBERSHIP };

static uint64_t plan_seed;
static char names[KEYS][96];
static struct domlock_target targets[KEYS];

static uint64_t mix(uint64_t first, uint64_t second)
{
	const uint64_t words[] = {first, second};

	return XXH3_64bits_withSeed(words, sizeof(words), plan_seed);
}

struct dice dice_make(uint64_t stream)
{
	return (struct dice){mix(stream, UINT64_MAX)};
}

uint32_t roll(struct dice *dice, uint32_t sides)
{
	return (uint32_t)(mix(dice->state++, 0) % sides);
}

void plan_init(uint64_t seed)
{
	plan_seed = seed;
	for (int key = 0; key < KEYS; key++) {
		bool is_site = key == KEYS - 1;
		const char *start = is_site          ? "https://www.site"
		                    : key < HOT_KEYS ? "hot/"
		                                     : "cold/";
		const char *end = is_site ? ".example/page" : "";

		if (key % HOT_KEYS == 0)
			end = "/is/so/long/that/the/table/keeps/only/a/digest/of/it";

		int length = snprintf(names[key], sizeof(names[key]), "%s%d%s", start, key, end);

		targets[key] = (struct domlock_target){names[key], (size_t)length,
		                                       is_site ? DOMLOCK_SITE : DOMLOCK_RAW};
	}
}

const struct domlock_target *plan_target(int key)
{
	return &targets[key];
}

static uint64_t draw(unsigned setting, uint64_t epoch)
{
	return mix((epoch + setting) / EPOCHS_PER_SETTING, setting + 1);
}

/* An entry has three permits and a block seven. */
static int draw_limit(unsigned setting, uint64_t epoch)
{
	static const int limits[16] = {0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 10, 11};

	return limits[draw(setting, epoch) % 16];
}

static int cold_limit(uint64_t epoch)
{
	return draw(SETTING_COLD, epoch) % 2 ? 1 : 5;
}

bool plan_is_groupable(int key)
{
	return key >= FIRST_GROUPABLE && key < HOT_KEYS;
}

bool plan_is_grouped(int key, uint64_t epoch)
{
	return plan_is_groupable(key) && draw(SETTING_MEMBERSHIP + key, epoch) % 2;
}

int plan_limit(int key, uint64_t epoch)
{
	if (key >= HOT_KEYS)
		return cold_limit(epoch);
	return draw_limit(plan_is_grouped(key, epoch) ? SETTING_GROUP : key, epoch);
}

int plan_load(domlock *dl, uint64_t epoch, bool is_paced)
{
	char text[1024];
	int length = sprintf(text, "* limit=%d\nraw:cold/* limit=%d\n%s", cold_limit(epoch),
	                     cold_limit(epoch),
	                     is_paced ? "raw:hot/1 gap=50us\nraw:hot/2 interval=50us\n" : "");

	for (int key = 0; key < HOT_KEYS; key++)
		length += snprintf(text + length, sizeof(text) - (size_t)length,
		                   "raw:%s limit=%d%s\n", names[key], plan_limit(key, epoch),
		                   plan_is_grouped(key, epoch) ? " group=" GROUP_NAME : "");
	return domlock_rules_load(dl, text, (size_t)length, "chaos");
}
