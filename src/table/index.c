/* SPDX-License-Identifier: MIT */
/*
 * The obvious insert, "look, then take a free entry", lets two processes give
 * one key two entries and so twice its limit: each misses the other, because
 * an entry that one passed as in use has since become idle.
 *
 * So an insert first publishes a candidate, and then looks again. Of two
 * candidates, whoever examines the later one sees the earlier one, and gives
 * way to it or cancels it. Anyone may finish a candidate, so a stopped inserter
 * is in nobody's way.
 */
#include "table/index.h"

#include "table/membership.h"

/* An insert weighs this many entries, so that two idle keys do not evict each other for ever. */
enum { CHOICES = 4 };
/* It looks this far for an idle one before it takes a cached one, or all probes would grow long. */
enum { CHOICES_TO_SPARE_CACHED = 16 };

struct probe {
	const struct index *index;
	uint32_t at, step, number;
};

static struct probe probe_start(const struct index *index, const struct name *name)
{
	uint32_t step = 1 + (uint32_t)((name->hash >> 32) * (index->count - 1) >> 32);

	return (struct probe){index, index_home(index, name), step, 0};
}

static void probe_advance(struct probe *probe)
{
	probe->at += probe->step;
	if (probe->at >= probe->index->count)
		probe->at -= probe->index->count;
	probe->number++;
}

static struct shm_entry *probe_entry(const struct probe *probe)
{
	return &probe->index->entries[probe->at];
}

/* The count is prime, so this many probes are all different. */
static uint32_t probes_allowed(const struct index *index)
{
	return index->count < PROBES_MAX ? index->count : PROBES_MAX;
}

static uint32_t probes_needed(const struct index *index, const struct name *name)
{
	uint32_t reach = atomic_load(&index->entries[index_home(index, name)].reach);

	return reach < probes_allowed(index) ? reach + 1 : probes_allowed(index);
}

bool index_find(const struct index *index, const struct name *name, struct entry_ref *out)
{
	struct probe probe = probe_start(index, name);
	uint32_t needed = probes_needed(index, name);

	for (; probe.number < needed; probe_advance(&probe)) {
		__builtin_prefetch(probe_entry(&probe)->words);
		if (entry_match(probe_entry(&probe), name, out) &&
		    control_state(out->control) == ENTRY_LIVE)
			return true;
	}
	return false;
}

/*
 * Makes the name's first candidate live, unless the name has a live entry, and
 * cancels the rest. Returns 0 with the live entry, RETRY, or -ENOENT if the
 * name has no entry of either sort.
 */
static int settle(const struct index *index, const struct name *name, struct entry_ref *out)
{
	struct entry_ref first = {0}, other;
	struct probe probe = probe_start(index, name);

	for (uint32_t needed = probes_needed(index, name); !first.entry; probe_advance(&probe)) {
		if (probe.number == needed)
			return -ENOENT;
		if (entry_match(probe_entry(&probe), name, &other))
			first = other;
	}
	*out = first;
	if (control_state(first.control) == ENTRY_LIVE)
		return 0;

	/* From the start again: this look must come after the candidate was seen. */
	probe = probe_start(index, name);
	for (uint32_t needed = probes_needed(index, name); probe.number < needed;
	     probe_advance(&probe)) {
		if (probe_entry(&probe) == first.entry ||
		    !entry_match(probe_entry(&probe), name, &other))
			continue;
		if (control_state(other.control) == ENTRY_LIVE) {
			entry_make_empty(&first);
			*out = other;
			return 0;
		}
		if (!entry_make_empty(&other))
			return RETRY;
	}
	/* Commit. */
	out->control = control_next(first.control, ENTRY_LIVE, 0);
	return shm_swap(&first.entry->control, first.control, out->control) ? 0 : RETRY;
}

static bool claim_is_abandoned(const struct table *table, uint32_t claimer)
{
	/* `claims` is above zero for as long as the real claimer can still write. */
	return claimer >= table->member_count || member_is_gone(table, claimer) ||
	       atomic_load(&table->members[claimer].claims) == 0;
}

/* An entry that an insert could take. */
struct victim {
	struct entry_ref ref;
	struct grounds grounds;
	uint32_t distance; /* in probes */
};

static int weigh(struct table *table, struct victim *victim, const struct recycler *recycler)
{
	const struct entry_ref *ref = &victim->ref;
	uint32_t claimer = control_detail(ref->control);

	switch (control_state(ref->control)) {
	case ENTRY_EMPTY:
		return VERDICT_IDLE;
	case ENTRY_CLAIMED:
		if (claimer < table->member_count && !member_is_alive(table, claimer))
			member_mark_if_gone(table, claimer);
		return claim_is_abandoned(table, claimer) ? VERDICT_IDLE : VERDICT_IN_USE;
	case ENTRY_CANDIDATE:
		return VERDICT_LAST_RESORT;
	default:
		return recycler->judge(ref, &victim->grounds, recycler->context);
	}
}

/* Of the first few idle entries, the one with the lowest version has seen the least use. */
static int choose_victim(struct table *table, const struct index *index, const struct name *name,
                         const struct recycler *recycler, struct victim *victim)
{
	struct probe probe = probe_start(index, name);
	int best = VERDICT_IN_USE;

	for (; probe.number < probes_allowed(index); probe_advance(&probe)) {
		if (best == VERDICT_IDLE &&
		    (probe.number >= CHOICES || control_state(victim->ref.control) == ENTRY_EMPTY))
			break;
		if (best == VERDICT_CACHED && probe.number >= CHOICES_TO_SPARE_CACHED &&
		    !recycler->is_thorough)
			break;

		struct victim next = {.ref = entry_read(probe_entry(&probe)),
		                      .distance = probe.number};

		if (best == VERDICT_IDLE && next.ref.control >= victim->ref.control)
			continue;

		int verdict = weigh(table, &next, recycler);

		if (verdict < 0)
			return verdict;
		if (verdict > best || verdict == VERDICT_IDLE ||
		    (verdict == VERDICT_CACHED && best == verdict &&
		     next.grounds.used_at < victim->grounds.used_at)) {
			best = verdict;
			*victim = next;
		}
	}
	return best == VERDICT_IN_USE ? -ENOSPC : 0;
}

static void raise_reach(_Atomic uint8_t *reach, uint32_t distance)
{
	uint8_t seen = atomic_load(reach);

	while (seen < distance && !atomic_compare_exchange_weak(reach, &seen, (uint8_t)distance))
		;
}

/* Dying in here leaves a claim, which the next insert takes over once we are gone. */
static void propose(struct table *table, const struct entry_ref *victim, const struct name *name)
{
	struct shm_entry *entry = victim->entry;
	uint64_t claimed = control_next(victim->control, ENTRY_CLAIMED, table->self);
	uint64_t birth = claimed >> CONTROL_VERSION_SHIFT;

	atomic_fetch_add(&table->me->claims, 1);
	if (shm_swap(&entry->control, victim->control, claimed)) {
		shm_put(&entry->identity, birth << IDENTITY_BIRTH_SHIFT | name->shape);
		for (int i = 0; i < NAME_WORDS; i++)
			shm_put(&entry->name[i], name->words[i]);
		for (int i = 0; i < ENTRY_WORDS; i++)
			shm_put(&entry->words[i], (uint64_t)TAG_VACANT << TAG_SHIFT | birth);
		shm_put(&entry->grants, 0);
		shm_put(&entry->last_limit, 0);
		shm_put(&entry->hints, 0);
		atomic_store(&entry->control, control_next(claimed, ENTRY_CANDIDATE, 0));

		if (control_state(victim->control) == ENTRY_LIVE && shape_is_key(victim->identity))
			table_count(table, COUNT_RECYCLED);
	}
	atomic_fetch_sub(&table->me->claims, 1);
}

int index_insert(struct table *table, const struct index *index, const struct name *name,
                 const struct recycler *recycler, struct entry_ref *out)
{
	struct probe probe = probe_start(index, name);

	for (; probe.number < CHOICES; probe_advance(&probe)) {
		__builtin_prefetch(probe_entry(&probe));
		__builtin_prefetch(probe_entry(&probe)->words);
	}
	for (;;) {
		struct victim victim = {0};
		int result = settle(index, name, out);

		if (result == 0)
			return 0;
		if (result == RETRY)
			continue;

		result = choose_victim(table, index, name, recycler, &victim);
		/* A rival may have just given this very name the last entry. */
		if (result < 0)
			return index_find(index, name, out) ? 0 : result;
		if (victim.grounds.owner.entry) {
			if (!entry_make_empty(&victim.grounds.owner))
				continue;
			table_count(table, COUNT_RECYCLED);
		}
		/* Before the candidate shows, so that whoever settles a rival looks this far. */
		raise_reach(&index->entries[index_home(index, name)].reach, victim.distance);
		propose(table, &victim.ref, name);
	}
}
