/* SPDX-License-Identifier: MIT */
#include "run/origin.h"

#include "common/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "DOMLOCK_RUN" /* MEMBER:PATH */

/* Absolute, as the command may change its directory. NULL if the table has gone. Free it. */
static char *path_of_table(domlock *dl)
{
	struct domlock_stats stats = {.size = sizeof(stats)};

	return domlock_get_stats(dl, &stats) < 0 ? NULL : realpath(stats.path, NULL);
}

static int find_self(const struct domlock_member_info *member, void *id)
{
	if (member->is_self)
		*(uint64_t *)id = member->id;
	return member->is_self != 0;
}

int origin_export(domlock *member)
{
	uint64_t id = 0;
	char *path = path_of_table(member);

	/* The loss of the table does not stop a command, but it must not speak for an outer run. */
	if (!path || domlock_list_members(member, find_self, &id) <= 0) {
		free(path);
		return unsetenv(VARIABLE);
	}

	char *value = text_format("%" PRIu64 ":%s", id, path);
	int result = setenv(VARIABLE, value, 1);

	free(value);
	free(path);
	return result;
}

struct origin origin_import(void)
{
	const char *value = getenv(VARIABLE);
	char *end = NULL;

	if (!value || !*value)
		return (struct origin){0};

	uint64_t member = strtoumax(value, &end, 10);

	if (!isdigit((unsigned char)*value) || strncmp(end, ":/", 2) != 0)
		fail(EXIT_FAILURE, "$" VARIABLE " is '%.100s', which 'run' did not set; unset it",
		     value);
	return (struct origin){member, end + 1};
}

uint64_t origin_member_in(const struct origin *origin, domlock *dl)
{
	char *path = origin->table ? path_of_table(dl) : NULL;
	bool is_same = path && strcmp(path, origin->table) == 0;

	free(path);
	return is_same ? origin->member : 0;
}
