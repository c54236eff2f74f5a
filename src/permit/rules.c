/* SPDX-License-Identifier: MIT */
#include "permit/rules.h"

#include <stdio.h>
#include <stdlib.h>

static shm_word *buffer_of(struct shm_header *header, const struct shm_constants *constants,
                           uint64_t generation)
{
	const struct shm_extent *extent = &constants->sections[SECTION_RULES];

	return (void *)((char *)header + extent->offset + generation % 2 * extent->stride);
}

static size_t buffer_room(const struct shm_constants *constants)
{
	return constants->sections[SECTION_RULES].stride - sizeof(shm_word);
}

int rules_check_room(const struct shm_constants *constants, const struct ruleset *set)
{
	char rule[RULE_EXAMPLE_SIZE], what[sizeof("the rule \"\"") + RULE_EXAMPLE_SIZE];

	if (constants->format == FORMAT_FIRST && ruleset_find_extended(set, rule)) {
		snprintf(what, sizeof(what), "the rule \"%s\"", rule);
		return format_refuse(what);
	}
	if (ruleset_count(set) > constants->max_rules)
		return error_set(-ENOSPC, "%u rules do not fit in a table with room for %u; %s",
		                 ruleset_count(set), constants->max_rules, room_cure(ROOM_RULES));
	if (ruleset_size(set) > buffer_room(constants))
		return error_set(-ENOSPC,
		                 "the rules take %zu bytes and the table has %zu for them; %s",
		                 ruleset_size(set), buffer_room(constants), room_cure(ROOM_RULES));
	return 0;
}

void rules_publish(struct shm_header *header, const struct shm_constants *constants,
                   const struct ruleset *set)
{
	uint64_t generation = atomic_load(&header->rules_generation) + 1;
	shm_word *buffer = buffer_of(header, constants, generation);

	shm_put(buffer, ruleset_size(set));
	shm_write(buffer + 1, set, ruleset_size(set));
	if (ruleset_has_groups(set))
		atomic_store(&header->has_had_groups, true);
	/* Commit. Pairs with a grant's second look at the rules. Until now, nothing has changed. */
	atomic_store(&header->rules_generation, generation);
}

int rules_fetch(const struct table *table, struct ruleset **out, uint64_t *out_generation)
{
	for (;;) {
		uint64_t generation = rules_generation(table);
		const shm_word *buffer = buffer_of(table->header, &table->constants, generation);
		uint64_t size = atomic_load(buffer);

		if (size > buffer_room(&table->constants))
			size = 0;

		void *copy = malloc(size + 1);

		if (!copy)
			return error_plain(-ENOMEM);
		shm_read(copy, buffer + 1, size);

		/* A buffer is rewritten only after the generation has left it. */
		bool is_whole = rules_generation(table) == generation;

		if (is_whole && ruleset_is_valid(copy, size)) {
			*out = copy;
			*out_generation = generation;
			return 0;
		}
		free(copy);
		if (is_whole)
			return table_damaged(table, "its rules");
	}
}
