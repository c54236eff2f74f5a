/* SPDX-License-Identifier: MIT */
#include "permit/rules.h"

#include "permit/lease.h"

#include <pthread.h>
#include <stdlib.h>
#include <urcu/urcu-bp.h>

/*
 * A permit granted under earlier rules, which may have filed its key elsewhere.
 * Until it comes back, it counts against that key and its new group (G1).
 */
struct straggler {
	struct slot slot;
	uint32_t key_hash, group_hash; /* whom it counts against */
	uint32_t entry_hash;           /* unless they are filed here too */
};

struct rules_copy {
	uint64_t generation;
	struct ruleset *set;
	struct settings slowest_suffix;
	size_t straggler_count;
	struct straggler *stragglers;
};

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(urcu_bp_before_fork, urcu_bp_after_fork_parent, urcu_bp_after_fork_child);
}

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
	if (ruleset_count(set) > constants->max_rules)
		return error_set(-ENOSPC,
		                 "%u rules do not fit in a table with room for %u; create it with "
		                 "more",
		                 ruleset_count(set), constants->max_rules);
	if (ruleset_size(set) > buffer_room(constants))
		return error_set(
			-ENOSPC,
			"the rules take %zu bytes and the table has %zu for them; create it "
			"with room for more rules",
			ruleset_size(set), buffer_room(constants));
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
	/* Commit. Pairs with the second look in permit_commit(). Dying before it changes nothing.
	 */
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

static void match_name(const struct ruleset *set, const struct name *name, struct settings *out)
{
	ruleset_match(set, shape_kind(name->shape), (const char *)name->words, name_length(name),
	              out);
}

ASIDE static void name_group(const struct table *table, const char *group, struct name *out)
{
	name_make(table, DOMLOCK_GROUP, group, strlen(group), out);
}

static bool is_straggler(const struct table *table, const struct rules_copy *copy,
                         struct straggler *straggler)
{
	const struct slot *slot = &straggler->slot;
	uint32_t terms = atomic_load(&lease_of(slot)->terms) & ~(uint32_t)TERMS_HAD_GAP;
	struct settings settings;
	struct name name;

	if (record_phase(slot->state) == RECORD_FREE ||
	    terms == terms_make(copy->generation, false))
		return false;
	name_read(table, record_entry(table, slot), &name);
	straggler->entry_hash = (uint32_t)name.hash;
	straggler->key_hash = straggler->group_hash = atomic_load(&lease_of(slot)->key_hash);
	/* Without the key's text there is no telling where it belongs now. */
	if (shape_kind(name.shape) >= DOMLOCK_GROUP || !name_is_whole(&name))
		return true;
	match_name(copy->set, &name, &settings);
	if (!settings.group)
		return false;
	name_group(table, settings.group, &name);
	straggler->group_hash = (uint32_t)name.hash;
	return true;
}

/* Every grant under older rules had its lease before these were published, so this sees it. */
static int find_stragglers(const struct table *table, struct rules_copy *copy)
{
	uint32_t end = pool_end(&table->leases);

	if (!end || !atomic_load(&table->header->has_had_groups))
		return 0;
	copy->stragglers = malloc(end * sizeof(*copy->stragglers));
	if (!copy->stragglers)
		return error_plain(-ENOMEM);
	for (uint32_t index = 0; index < end; index++) {
		struct straggler *straggler = &copy->stragglers[copy->straggler_count];

		straggler->slot = pool_read(&table->leases, index);
		copy->straggler_count += is_straggler(table, copy, straggler);
	}
	return 0;
}

static void copy_free(struct rules_copy *copy)
{
	if (copy) {
		free(copy->set);
		free(copy->stragglers);
		free(copy);
	}
}

/* Threads may race here and even install an older copy; the next reader mends that. */
ASIDE static int refresh(struct table *table)
{
	struct rules_copy *copy = calloc(1, sizeof(*copy));
	int error = copy ? rules_fetch(table, &copy->set, &copy->generation) : error_plain(-ENOMEM);
	int cancel_state;

	if (!error) {
		ruleset_slowest_suffix(copy->set, &copy->slowest_suffix);
		error = find_stragglers(table, copy);
	}
	if (!error)
		copy = atomic_exchange(&table->rules, copy);
	if (!error && copy) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
		urcu_bp_synchronize_rcu();
		pthread_setcancelstate(cancel_state, NULL);
	}
	copy_free(copy);
	return error;
}

static inline int enter(struct table *table, const struct rules_copy **out)
{
	for (;;) {
		urcu_bp_read_lock();
		*out = atomic_load(&table->rules);
		if (*out && (*out)->generation == rules_generation(table))
			return 0;
		urcu_bp_read_unlock();

		int error = refresh(table);

		if (error)
			return error;
	}
}

int rules_enter(struct table *table, const struct ruleset **out)
{
	const struct rules_copy *copy;
	int error = enter(table, &copy);

	if (!error)
		*out = copy->set;
	return error;
}

void rules_exit(void)
{
	urcu_bp_read_unlock();
}

void rules_forget(struct table *table)
{
	copy_free(atomic_exchange(&table->rules, NULL));
}

static bool is_still_out(struct table *table, const struct slot *slot)
{
	struct holder holder;
	int64_t moment = 0;

	if (!lease_is_named(table, slot))
		return false;
	/* A late lease must be ended, not just passed over, or it could yet be renewed. */
	if (table->me)
		return lease_settle(table, slot, DOMLOCK_RELEASED) <= 0 &&
		       lease_is_named(table, slot);
	return lease_judge(table, record_word(table, slot), word_of_record(TAG_LEASE, slot),
	                   &moment, &holder) == 0 &&
	       holder.ending == DOMLOCK_RELEASED;
}

ASIDE static void count_stragglers(struct table *table, const struct rules_copy *copy,
                                   const struct key *key, struct policy *policy)
{
	uint32_t key_hash = (uint32_t)key->name.hash, entry_hash = (uint32_t)policy->name->hash;

	for (size_t i = 0; i < copy->straggler_count; i++) {
		const struct straggler *straggler = &copy->stragglers[i];
		bool is_shared = straggler->group_hash == entry_hash;

		if ((is_shared || straggler->key_hash == key_hash) &&
		    straggler->entry_hash != entry_hash && is_still_out(table, &straggler->slot)) {
			policy->held_elsewhere++;
			policy->is_burdened_alone |= !is_shared;
		}
	}
}

void rules_tidy(struct table *table)
{
	bool has_shrunk = false;

	if (!atomic_load(&table->header->has_had_groups))
		return;
	urcu_bp_read_lock();

	const struct rules_copy *copy = atomic_load(&table->rules);

	for (size_t i = 0; copy && i < copy->straggler_count && !has_shrunk; i++)
		has_shrunk = !lease_is_named(table, &copy->stragglers[i].slot);
	urcu_bp_read_unlock();
	if (has_shrunk)
		refresh(table);
}

HOT int rules_consult(struct table *table, const struct key *key, struct policy *out)
{
	struct settings *settings = &out->settings;
	const struct rules_copy *copy;
	int error = enter(table, &copy);

	if (error)
		return error;
	out->name = &key->name;
	out->held_elsewhere = 0;
	out->is_burdened_alone = false;
	out->generation = copy->generation;
	ruleset_match(copy->set, key->kind, key->bytes, key->length, settings);
	if (settings->group && key->kind != DOMLOCK_GROUP) {
		name_group(table, settings->group, &out->group);
		out->name = &out->group;
	}
	settings->group = NULL;
	if (copy->straggler_count)
		count_stragglers(table, copy, key, out);
	urcu_bp_read_unlock();

	if (key->memo && out->name == &key->name && !out->held_elsewhere && !settings->gap_ns &&
	    !settings->interval_ns)
		atomic_store(key->memo, out->generation << MEMO_GENERATION_SHIFT |
		                                settings->limit << MEMO_LIMIT_SHIFT | MEMO_VALID);
	return 0;
}

int rules_settings(struct table *table, const struct name *name, struct settings *out)
{
	const struct partial_key key = {shape_kind(name->shape), (const char *)name->words,
	                                name_known_length(name), name_length(name)};
	const struct rules_copy *copy;

	*out = (struct settings){0};
	/* Torn, or damaged. */
	if (key.kind > DOMLOCK_GROUP || !key.length)
		return 0;

	int error = enter(table, &copy);

	if (error)
		return error;
	if (name_is_whole(name))
		match_name(copy->set, name, out);
	else
		ruleset_slowest(copy->set, &copy->slowest_suffix, &key, out);
	out->group = NULL;
	rules_exit();
	return 0;
}
