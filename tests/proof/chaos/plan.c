/* SPDX-License-Identifier: MIT */
#include "proof/chaos/plan.h"

#include "support/runner.h"
#include "sys/hash.h"

#include <stdio.h>
#include <stdlib.h>

/* A setting lasts for several epochs, so that most grants have just one limit to obey. */
enum { EPOCHS_PER_SETTING = 8 };

/* A home's limit has the home's number. The last four are the first of one for each. */
enum {
	SETTING_COLD = HOMES,
	SETTING_MEMBERSHIP,
	SETTING_PRESENCE = SETTING_MEMBERSHIP + KEYS,
	SETTING_QUOTA = SETTING_PRESENCE + KEYS,
	SETTING_PACING = SETTING_QUOTA + KEYS,
};

/* The cold one is often idle for longer than its windows, and so is recycled with its blocks. */
enum { KEY_HOT_QUOTA = 3, KEY_COLD_QUOTA = HOT_KEYS + 1 };

/* The cold ones are often recycled. That with a gap is one of the long keys. */
enum { KEY_HOT_GAP = 1, KEY_COLD_GAP = 2 * HOT_KEYS };

/* An epoch has these, a half, a quarter, or none. */
static const struct pacing longest_pacing[HOMES] = {
	[KEY_HOT_GAP] = {.gap_ns = 400 * US, .has_gap_factor = true},
	[KEY_HOT_GAP + 1] = {.interval_ns = 400 * US},
	[KEY_COLD_GAP] = {.gap_ns = PACING_MOST},
	[KEY_COLD_GAP + 1] = {.interval_ns = PACING_MOST},
	[KEY_WWW_HOST] = {.gap_ns = 200 * US},
	[KEY_TOTAL] = {.interval_ns = 8 * US},
	[THE_GROUP] = {.gap_ns = 100 * US, .interval_ns = 20 * US},
};

const int64_t window_spans_ns[WINDOWS] = {2 * MS, 12 * MS};

static struct {
	uint64_t seed;
	bool is_extended;
} plan;

static uint64_t mix(uint64_t first, uint64_t second)
{
	const uint64_t words[] = {first, second};

	return XXH3_64bits_withSeed(words, sizeof(words), plan.seed);
}

struct dice dice_make(uint64_t stream)
{
	return (struct dice){mix(stream, UINT64_MAX)};
}

uint32_t roll(struct dice *dice, uint32_t sides)
{
	return (uint32_t)(mix(dice->state++, 0) % sides);
}

void plan_init(uint64_t seed, bool is_extended)
{
	plan.seed = seed;
	plan.is_extended = is_extended;
	keys_init();
}

bool plan_is_extended(void)
{
	return plan.is_extended;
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

static bool is_cold(int key)
{
	return key >= HOT_KEYS && key < FORMAT_1_KEYS;
}

static int cold_limit(uint64_t epoch)
{
	return draw(SETTING_COLD, epoch) % 2 ? 1 : 5;
}

bool plan_is_groupable(int key)
{
	return (key >= FIRST_GROUPABLE && key < HOT_KEYS) || key == KEY_GROUPABLE_ADDRESS;
}

bool plan_is_grouped(int key, uint64_t epoch)
{
	return plan_is_groupable(key) && draw(SETTING_MEMBERSHIP + key, epoch) % 2;
}

static int key_limit(int key, uint64_t epoch)
{
	bool is_lifted = draw(SETTING_PRESENCE + key, epoch) % 4 == 0;

	if (is_cold(key))
		return cold_limit(epoch);
	if ((key >= FORMAT_1_KEYS && !plan.is_extended) || (key == KEY_WWW_HOST && is_lifted))
		return UNCOVERED;
	if (key == KEY_UNLIMITED_ADDRESS || (key == KEY_TOTAL && is_lifted))
		return UNLIMITED;
	/* Every site needs it, and the hosts and addresses must still have room to fill. */
	if (key == KEY_TOTAL)
		return 1 + draw_limit(key, epoch);
	if (key == KEY_NEIGHBOUR)
		key = KEY_ADDRESS;
	return draw_limit(plan_is_grouped(key, epoch) ? THE_GROUP : key, epoch);
}

int plan_limit(int home, uint64_t epoch)
{
	return home == THE_GROUP ? draw_limit(THE_GROUP, epoch) : key_limit(home, epoch);
}

int plan_laxest_limit(int home, uint64_t first_epoch, uint64_t last_epoch)
{
	int limit = 0;

	for (uint64_t epoch = first_epoch; epoch <= last_epoch; epoch++)
		if (plan_limit(home, epoch) > limit)
			limit = plan_limit(home, epoch);
	return limit;
}

bool plan_is_paced(int home)
{
	return plan_has_gap(home) || longest_pacing[home].interval_ns;
}

bool plan_has_gap(int home)
{
	return longest_pacing[home].gap_ns;
}

static bool has_rule(int home, uint64_t epoch)
{
	if (home != THE_GROUP)
		return plan_limit(home, epoch) != UNCOVERED;
	for (int key = 0; key < KEYS; key++)
		if (plan_is_grouped(key, epoch) && plan_limit(key, epoch) != UNCOVERED)
			return true;
	return false;
}

struct pacing plan_pacing(int home, uint64_t epoch)
{
	const struct pacing *longest = &longest_pacing[home];
	uint64_t choice = draw(SETTING_PACING + home, epoch);
	/* The total's rule may have nothing else to say. */
	int halvings = (int)(choice % (home == KEY_TOTAL ? 3 : 4));

	if (halvings == 3 || !has_rule(home, epoch))
		return (struct pacing){0};
	return (struct pacing){longest->gap_ns >> halvings, longest->interval_ns >> halvings,
	                       longest->has_gap_factor && plan.is_extended && choice / 4 % 2};
}

bool plan_has_quota(int key)
{
	return plan.is_extended && (key == KEY_HOT_QUOTA || key == KEY_COLD_QUOTA ||
	                            key == KEY_API_HOST || key == KEY_UNLIMITED_ADDRESS);
}

/* The long window takes less than two short ones, so that each is often the one to refuse. */
int plan_quota(int key, int window, uint64_t epoch)
{
	int count = COST_MOST + (int)(draw(SETTING_QUOTA + key, epoch) % 4);

	return window ? 2 * count - 1 : count;
}

static void write_pattern(FILE *out, int key)
{
	static const char *const prefixes[] = {[DOMLOCK_SITE] = "",
	                                       [DOMLOCK_RAW] = "raw:",
	                                       [DOMLOCK_HOST] = "host:",
	                                       [DOMLOCK_ADDRESS] = "ip:",
	                                       [DOMLOCK_TOTAL] = "total:"};

	if (key == KEY_ADDRESS)
		fputs("ip:192.0.2.0/24", out);
	else
		fprintf(out, "%s%s", prefixes[key_target(key)->kind], key_name(key));
}

static void write_pacing(FILE *out, int key, uint64_t epoch)
{
	struct pacing pacing = plan_pacing(plan_is_grouped(key, epoch) ? THE_GROUP : key, epoch);

	if (pacing.gap_ns)
		fprintf(out, " gap=%dus", (int)(pacing.gap_ns / US));
	if (pacing.interval_ns)
		fprintf(out, " interval=%dus", (int)(pacing.interval_ns / US));
	if (pacing.has_gap_factor)
		fprintf(out, " gap_factor=%g", 1.0 / HOLDS_PER_REST);
	for (int window = 0; plan_has_quota(key) && window < WINDOWS; window++)
		fprintf(out, "%s%d/%dms", window ? "," : " rate=", plan_quota(key, window, epoch),
		        (int)(window_spans_ns[window] / MS));
}

static void end_rule(FILE *out)
{
	if (plan.is_extended)
		fprintf(out, " max_pause=%dms", (int)(MAX_PAUSE / MS));
	fputc('\n', out);
}

static void write_rule(FILE *out, int key, uint64_t epoch, bool is_paced)
{
	int limit = plan_limit(key, epoch);

	if ((is_cold(key) && !plan_has_quota(key) && !plan_is_paced(key)) || key == KEY_NEIGHBOUR ||
	    limit == UNCOVERED || (limit == UNLIMITED && !is_paced))
		return;
	write_pattern(out, key);
	if (limit != UNLIMITED)
		fprintf(out, " limit=%d", limit);
	if (plan_is_grouped(key, epoch))
		fputs(" group=" GROUP_NAME, out);
	if (is_paced)
		write_pacing(out, key, epoch);
	end_rule(out);
}

int plan_load(domlock *dl, uint64_t epoch, bool is_paced)
{
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	REQUIRE(out);
	fprintf(out, "* limit=%d", cold_limit(epoch));
	end_rule(out);
	fprintf(out, "raw:cold/* limit=%d", cold_limit(epoch));
	end_rule(out);
	for (int key = 0; key < KEYS; key++)
		write_rule(out, key, epoch, is_paced);
	REQUIRE(fclose(out) == 0);

	int error = domlock_rules_load(dl, text, length, "chaos");

	free(text);
	return error;
}
