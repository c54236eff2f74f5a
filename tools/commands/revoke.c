/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/flags.h"
#include "common/table.h"
#include "common/target.h"
#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const char *member;

static size_t revoke_member(void)
{
	uint64_t id = number_from(member, 0, UINT64_MAX);
	size_t count = 0;
	int code = domlock_revoke_member(table_join(), id, &count);

	if (code == -ESRCH)
		fail_call(code, "give a number from the MEMBER column of 'domlockctl members'");
	must(code);
	return count;
}

/* Of the keys that have no limit, only a host's own keeps track of who holds it. */
static bool records_holders(const struct domlock_description *key)
{
	return key->limit != DOMLOCK_NO_LIMIT || (key->kind == DOMLOCK_HOST && !*key->group);
}

static size_t revoke_key(const char *operand)
{
	struct domlock_description key = {.size = sizeof(key)};
	struct target word;
	domlock *dl = table_join();
	const struct domlock_target *target = target_from(dl, operand, &word);
	size_t count = 0;

	must(domlock_describe(dl, target, &key));
	must(domlock_revoke(dl, target, &count));
	if (!count && !records_holders(&key))
		fail(EXIT_FAILURE,
		     "%s%s has no limit, so the table does not record its holders; revoke their "
		     "sites or members",
		     prefix_of_kind((uint32_t)key.kind), key.key);
	return count;
}

static int revoke_permits(char **operands)
{
	if (!operands[0] == !member)
		fail_usage("expected either TARGET or --member");

	size_t count = member ? revoke_member() : revoke_key(operands[0]);

	printf("revoked %zu permit%s\n", count, count == 1 ? "" : "s");
	return EXIT_SUCCESS;
}

static const struct flag flags[] = {
	{"member", 0, "MEMBER", read_text, &member,
         "those of this member, as 'members' numbers it"},
	RAW_FLAG,
	{0},
};

const struct command revoke_command = {
	.name = "revoke",
	.operands = "[TARGET]",
	.summary = "Take back the permits of a key or of a member",
	.details = "'run' then ends its command. Other holders go on until they notice.",
	.flags = flags,
	.most = 1,
	.run = revoke_permits,
};
