/* SPDX-License-Identifier: MIT */
/* pause, resume and delay. */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/table.h"
#include "common/target.h"
#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define MINUTE_NS (60 * NS_PER_SECOND)
#define DAY_NS (MINUTE_NS * 60 * 24)

static struct target word;
static const char *retry_after;
static int64_t default_ns = MINUTE_NS, cap_ns = DAY_NS, keep_ns = DAY_NS;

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
	if (!is_retry_after(operand))
		fail_usage("'%.100s' is neither a duration such as 30s, 2m or 1h nor an HTTP date",
		           operand);
	return domlock_retry_after(operand, default_ns, cap_ns);
}

/* The key may be wider than the target suggests, and an earlier pause may be longer. */
static int print_pause(const struct domlock_key_info *key, void *unused)
{
	char *name = text_of_key(key->kind, key->name, key->name_length, key->full_length);

	(void)unused;
	if (key->pause_left_ns)
		printf("%s is paused for %s\n", name, phrase_of_duration(key->pause_left_ns).text);
	else
		printf("%s is not paused\n", name);
	free(name);
	return 0;
}

static int pause_key(char **operands)
{
	int64_t ns = pause_from(operands[1]);
	domlock *dl = table_join();
	const struct domlock_target *target = target_from(dl, operands[0], &word);
	int code = domlock_pause(dl, target, ns);

	/* Rules have room of their own. */
	if (code == -ENOSPC)
		fail(EXIT_FAILURE, "%s, but 'domlockctl rules set KEY limit=0' still works",
		     domlock_explain(code));
	must(code);
	must(domlock_list_keys(dl, target, 0, print_pause, NULL));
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
		   "A pause is never shortened, except by 'resume'.",
	.flags = pause_flags,
	.least = 1,
	.most = 2,
	.run = pause_key,
};

static int resume(char **operands)
{
	domlock *dl = table_join();

	must(domlock_resume(dl, target_from(dl, operands[0], &word)));
	return EXIT_SUCCESS;
}

static const struct flag resume_flags[] = {RAW_FLAG, {0}};

const struct command resume_command = {
	.name = "resume",
	.operands = "TARGET",
	.summary = "End a pause",
	.flags = resume_flags,
	.least = 1,
	.most = 1,
	.run = resume,
};

static int delay(char **operands)
{
	int64_t delay_ns = 0;

	read_duration(operands[1], &delay_ns);

	domlock *dl = table_join();

	must(domlock_learn_delay(dl, target_from(dl, operands[0], &word), delay_ns, keep_ns));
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
	.details = "A longer interval in the rules still applies. 0 forgets the delay.",
	.flags = delay_flags,
	.least = 2,
	.most = 2,
	.run = delay,
};
