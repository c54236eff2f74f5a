/* SPDX-License-Identifier: MIT */
/* pause, resume, delay and forget. */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/table.h"
#include "common/target.h"
#include "common/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MINUTE_NS (60 * NS_PER_SECOND)
#define DAY_NS (MINUTE_NS * 60 * 24)

static struct target word;
static const char *retry_after;
static int64_t default_ns = MINUTE_NS, cap_ns = DAY_NS, keep_ns = DAY_NS;

/* "10.0.0.0/8" would otherwise read as one address with a path. */
static bool is_address_range(struct span text)
{
	struct span before = span_take_field(&text, '/');
	char *address = text_format("%.*s", (int)span_length(before), before.at);
	struct in6_addr bytes;
	unsigned bits;
	bool is_range = span_to_number(text, UINT8_MAX, &bits) && bits <= 8 * sizeof(bytes) &&
	                inet_pton(strchr(address, ':') ? AF_INET6 : AF_INET, address, &bytes) == 1;

	free(address);
	return is_range;
}

/*
 * The target of an operand that must be one key. `setting` is what a rule would say instead.
 * The library refuses patterns of sites and hosts. To it, any bytes are a raw key.
 */
static const struct domlock_target *one_key(domlock *dl, const char *operand, const char *setting)
{
	const struct domlock_target *target = target_from(dl, operand, &word);
	bool is_raw_pattern = target->kind == DOMLOCK_RAW && !wants_raw && word.word.end[-1] == '*';
	bool is_address_pattern = target->kind == DOMLOCK_ADDRESS && strpbrk(operand, "*/");

	if (target->kind == DOMLOCK_GROUP && strchr(operand, '*'))
		fail(EXIT_FAILURE,
		     "%.300s is a pattern, not a key; name each group that 'domlockctl rules dump' "
		     "shows",
		     operand);
	if (target->kind == DOMLOCK_SITE && is_address_range(span_trim(word.word)))
		fail(EXIT_FAILURE,
		     "%.300s is a range, not a key; set a rule instead: "
		     "domlockctl rules set 'ip:%.300s' %s",
		     operand, operand, setting);
	if (is_raw_pattern || is_address_pattern)
		fail(EXIT_FAILURE,
		     "%.300s is a pattern, not %s; set a rule instead: "
		     "domlockctl rules set '%.300s' %s%s",
		     operand, is_raw_pattern ? "a key" : "an IP address", operand, setting,
		     is_raw_pattern ? " (--raw takes a key that ends in '*')" : "");
	target_warn_of_suffix(dl, target);
	return target;
}

static bool is_every_site(const struct domlock_target *target)
{
	return target->kind == DOMLOCK_SITE && span_is(span_trim(word.word), "*");
}

static int64_t sites_pause_left_ns(domlock *dl)
{
	struct domlock_stats stats = {.size = sizeof(stats)};

	must(domlock_get_stats(dl, &stats));
	return stats.sites_pause_left_ns;
}

/* Nonsense gives the default, so it is what gives two answers for two defaults. */
static bool is_retry_after(const char *text)
{
	return domlock_retry_after(text, 0, 1) == domlock_retry_after(text, 1, 1);
}

static int64_t pause_from(const char *operand)
{
	int64_t ns = 0;

	if (!operand == !retry_after)
		fail_usage("expected either DURATION or --retry-after");
	if (retry_after)
		return domlock_retry_after(retry_after, default_ns, cap_ns);
	if (domlock_parse_duration(operand, &ns) == 0)
		return ns;
	if (ascii_is_digit(*operand) && strchr(operand, ',')) /* 1,5s is no list of two waits */
		fail_usage("%s", domlock_explain(-EINVAL));
	if (!is_retry_after(operand))
		fail_usage("'%.100s' is neither a duration such as 30s, 2m or 1h nor an HTTP date",
		           operand);
	return domlock_retry_after(operand, default_ns, cap_ns);
}

static void print_pause(const char *subject, int64_t left_ns)
{
	if (left_ns)
		printf("%s is paused for %s\n", subject, phrase_of_duration(left_ns).text);
	else
		printf("%s is not paused\n", subject);
}

/* The key may be wider than the target suggests, and an earlier pause may be longer. */
static int print_key_pause(const struct domlock_key_info *key, void *unused)
{
	char *name = text_of_key(key->kind, key->name, key->name_length, key->full_length);

	(void)unused;
	print_pause(name, key->pause_left_ns);
	free(name);
	return 0;
}

static int pause_key(char **operands)
{
	int64_t ns = pause_from(operands[1]);
	domlock *dl = table_join();
	const struct domlock_target *target = one_key(dl, operands[0], "limit=0");
	int code = domlock_pause(dl, target, ns);

	/* Rules have room of their own. */
	if (code == -ENOSPC)
		fail(EXIT_FAILURE, "%s, but 'domlockctl rules set KEY limit=0' still works",
		     domlock_explain(code));
	must(code);
	if (is_every_site(target))
		print_pause("every site (*)", sites_pause_left_ns(dl));
	else
		must(domlock_list_keys(dl, target, 0, print_key_pause, NULL));
	return EXIT_SUCCESS;
}

static const struct flag pause_flags[] = {
	{"retry-after", 0, "VALUE", read_text, &retry_after, "pause as this header value asks"},
	{"default", 0, "DURATION", read_duration, &default_ns,
         "if VALUE is empty or nonsense (default: 1m)"},
	{"cap", 0, "DURATION", read_duration, &cap_ns,
         "the most that a server can ask (default: 24h)"},
	RAW_FLAG,
	{0},
};

const struct command pause_command = {
	.name = "pause",
	.operands = "TARGET [DURATION]",
	.summary = "Hold everyone off a key for a time",
	.details = "Give DURATION or --retry-after. Holders keep their permits.\n"
		   "A pause is never shortened, except by 'resume'. The TARGET '*' is every site.",
	.flags = pause_flags,
	.least = 1,
	.most = 2,
	.run = pause_key,
};

static int resume(char **operands)
{
	domlock *dl = table_join();
	const struct domlock_target *target = one_key(dl, operands[0], "limit=N");

	must(domlock_resume(dl, target));

	int64_t left_ns = target->kind == DOMLOCK_RAW ? 0 : sites_pause_left_ns(dl);

	if (left_ns)
		fail(EXIT_FAILURE,
		     "%.300s has no pause of its own now, but every site is still paused for %s; "
		     "end that with: domlockctl resume '*'",
		     operands[0], phrase_of_duration(left_ns).text);
	return EXIT_SUCCESS;
}

static const struct flag raw_only[] = {RAW_FLAG, {0}};

const struct command resume_command = {
	.name = "resume",
	.operands = "TARGET",
	.summary = "End a pause",
	.details = "The TARGET '*' ends a pause of every site, and leaves those of single keys.\n"
		   "What the table has learnt stays; see 'forget'.",
	.flags = raw_only,
	.least = 1,
	.most = 1,
	.run = resume,
};

static int delay(char **operands)
{
	int64_t delay_ns = 0;

	read_duration(operands[1], &delay_ns);

	domlock *dl = table_join();
	const struct domlock_target *target = one_key(dl, operands[0], "interval=DURATION");

	must(domlock_learn_delay(dl, target, delay_ns, keep_ns));
	return EXIT_SUCCESS;
}

static const struct flag delay_flags[] = {
	{"for", 0, "DURATION", read_duration, &keep_ns, "forget it after this long (default: 24h)"},
	RAW_FLAG,
	{0},
};

const struct command delay_command = {
	.name = "delay",
	.operands = "TARGET DURATION",
	.summary = "Space a key's grants, as a Crawl-delay asks",
	.details = "A longer interval in the rules still applies. 0 forgets the delay.\n"
		   "The TARGET host:NAME binds that host alone, and needs no rule.",
	.flags = delay_flags,
	.least = 2,
	.most = 2,
	.run = delay,
};

static int forget(char **operands)
{
	domlock *dl = table_join();

	must(domlock_forget(dl, one_key(dl, operands[0], "interval=DURATION")));
	return EXIT_SUCCESS;
}

const struct command forget_command = {
	.name = "forget",
	.operands = "TARGET",
	.summary = "Forget what 'report' and 'delay' have taught about a key",
	.details =
		"For a site, also about the host that TARGET names. That ends the pause of a dead\n"
		"site or of a used-up announced quota; for any other, see 'resume'.",
	.flags = raw_only,
	.least = 1,
	.most = 1,
	.run = forget,
};
