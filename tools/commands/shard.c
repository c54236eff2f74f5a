/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/text.h"
#include "list/targets.h"

#include <string.h>

static char **nodes;
static size_t node_count;
static const char *only_node;

static void read_nodes(const char *text, void *unused)
{
	(void)unused;
	do {
		/* A stray space would make another name, and with it other answers. */
		text += strspn(text, " \t");
		size_t span = strcspn(text, ",");
		size_t length = span;

		while (length && strchr(" \t\r\n", text[length - 1]))
			length--;
		nodes = grown(nodes, node_count, sizeof(*nodes));
		nodes[node_count++] = allocated(strndup(text, length));
		text += span;
	} while (*text++);
}

static int find_owner(domlock *dl, const struct domlock_target *target, const char **out)
{
	size_t index = 0;
	int code = domlock_shard(dl, target, (const char *const *)nodes, node_count, &index);

	*out = nodes[index];
	return code;
}

static void print_owner_json(const struct target *target, const char *owner)
{
	json_t *object = targets_new_object(target);

	put_text(object, "node", owner);
	print_json(object);
}

static int print_owner(domlock *dl, const struct target *target, struct span whole)
{
	if (!target)
		return only_node ? 0 : targets_print_nothing();

	const char *owner = NULL;
	int code = find_owner(dl, &target->meaning, &owner);

	if (code < 0 || (only_node && strcmp(owner, only_node) != 0))
		return code;
	if (wants_json)
		print_owner_json(target, owner);
	else if (only_node)
		print_data(whole.at, span_length(whole), "\n");
	else
		print_data(owner, strlen(owner), "\n");
	return 0;
}

static bool is_node(const char *name)
{
	for (size_t i = 0; i < node_count; i++)
		if (strcmp(nodes[i], name) == 0)
			return true;
	return false;
}

static int shard(char **operands)
{
	if (!node_count)
		fail_usage("expected --nodes");
	if (only_node && !is_node(only_node))
		fail_usage("'%.100s' is not one of the nodes", only_node);

	/* With a target that is sure to be good, a bad list is reported once, as what it is. */
	domlock *dl = targets_open_table(operands);
	const char *owner = NULL;

	must_accept(find_owner(dl, &(struct domlock_target){"-", 1, DOMLOCK_RAW}, &owner));
	return targets_visit(dl, operands, print_owner);
}

static const struct flag shard_flags[] = {
	{"nodes", 0, "A,B,...", read_nodes, NULL, "the names of all nodes, in any order"},
	{"only", 0, "NODE", read_text, &only_node,
         "print the targets or rows that NODE owns instead"},
	TARGETS_FLAGS,
	RAW_FLAG,
	JSON_FLAG,
	{0},
};

const struct command shard_command = {
	.name = "shard",
	.operands = "--nodes A,B,... [TARGET...]",
	.summary = "Print which node owns each target, or one node's share",
	.details = "Reads standard input if there is no TARGET. Hosts agree if their groups do.",
	.flags = shard_flags,
	.most = ANY_NUMBER,
	.run = shard,
};
