/* SPDX-License-Identifier: MIT */
/*
 * Verifying a table. Members may be at work meanwhile, so a fault counts only
 * if what showed it is still the same afterwards. What the dead have left is no
 * fault: it comes back when it is needed.
 */
#include "api/handle.h"
#include "permit/array.h"
#include "permit/lease.h"
#include "sys/digest.h"
#include "table/cell.h"

#include <stdio.h>

#define CURE_REBUILD "stop its members, remove the table and create it again"
#define CURE_SWEEP "run domlockctl sweep"

enum { REPORTS_MAX = 100 };

struct checker {
	struct table *table;
	domlock_problem_visitor *visit;
	void *context;
	size_t faults;
};

static void report(struct checker *checker, const char *problem, const char *cure)
{
	if (++checker->faults <= REPORTS_MAX && checker->visit)
		checker->visit(problem, cure, checker->context);
}

static void report_item(struct checker *checker, const char *thing, uint32_t index,
                        const char *fault, const char *cure)
{
	char problem[160];

	snprintf(problem, sizeof(problem), "%s %u %s", thing, index, fault);
	report(checker, problem, cure);
}

static int check_fixed_parts(struct checker *checker)
{
	const struct table *table = checker->table;
	const struct shm_constants *constants = &table->constants;
	struct ruleset *set = NULL;
	uint64_t generation;
	int error = rules_fetch(table, &set, &generation);

	free(set);
	if (error == -EUCLEAN)
		report(checker, "the rules are damaged", "load them again");
	if (memcmp(constants, &table->header->constants, sizeof(*constants)) != 0)
		report(checker, "the header was overwritten", CURE_REBUILD);
	if (constants->suffixes_checksum !=
	    checksum_of(table_item(table, SECTION_SUFFIXES, 0),
	                constants->sections[SECTION_SUFFIXES].count))
		report(checker, "the suffix list is damaged", CURE_REBUILD);
	return error == -EUCLEAN ? 0 : error;
}

static void check_member(struct checker *checker, uint32_t member)
{
	const struct table *table = checker->table;
	uint64_t id = member_id(table, member);

	if (!member_is_alive(table, member))
		return;
	if (member >= members_end(table))
		report_item(checker, "member", member, "is past the last slot in use",
		            CURE_REBUILD);
	/* A member's lock outlasts its life. */
	if (member != table->self && member_by_id(table, id) == member &&
	    !file_is_locked(&table->file, LOCK_MEMBERS + (off_t)member, 1) &&
	    member_by_id(table, id) == member)
		report_item(checker, "member", member, "looks alive, but no process has its slot",
		            CURE_SWEEP);
}

static void check_pool(struct checker *checker, const struct pool *pool, const char *thing)
{
	const struct table *table = checker->table;

	for (uint32_t index = 0; index < pool->count; index++) {
		struct record_ref record = pool_read(pool, index);
		enum record_phase phase = record_phase(record.state);
		uint32_t owner = record_owner(record.state);

		if (phase == RECORD_FREE)
			continue;
		if (phase > RECORD_SET || owner >= table->member_count || index >= pool_end(pool)) {
			report_item(checker, thing, index, "has a bad state", CURE_REBUILD);
			continue;
		}
		/* A value outlives its writer. */
		if (!(pool == &table->cells && phase == RECORD_SET) &&
		    member_phase(atomic_load(&table->members[owner].state)) == MEMBER_VACANT &&
		    pool_read(pool, index).state == record.state)
			report_item(checker, thing, index, "belongs to no member", CURE_SWEEP);
	}
}

/* `tags` has a bit for each tag that the word may hold besides TAG_VACANT. */
static bool word_is_sound(const struct table *table, const struct entry_ref *ref,
                          const shm_word *word, unsigned tags)
{
	uint64_t value = atomic_load(word);
	enum word_tag tag = word_tag(value);
	struct record_ref record;

	if (tag == TAG_VACANT)
		return value == word_vacant(ref->identity);
	if (!(tags >> tag & 1))
		return false;
	if (tag != TAG_LEASE && tag != TAG_PLACE)
		return true;
	return (word_record(tag == TAG_LEASE ? &table->leases : &table->places, value, &record) &&
	        record_word(table, &record) == word) ||
	       atomic_load(word) != value;
}

enum { PERMIT = 1 << TAG_LEASE | 1 << TAG_TIME | 1 << TAG_HOLD, PLACE = 1 << TAG_PLACE };

static unsigned block_tags(const struct entry_ref *block)
{
	switch (atomic_load(&block->entry->name[BLOCK_ROLE])) {
	case ROLE_ARRAY:
		return PERMIT | PLACE;
	case ROLE_ANNEX:
		return 1 << TAG_TIME | 1 << TAG_LESSON;
	case ROLE_WINDOW:
		return 1 << TAG_SUM;
	default:
		return 0;
	}
}

static const char *find_key_fault(const struct table *table, const struct entry_ref *ref)
{
	static const unsigned tags[ENTRY_WORDS] = {
		PERMIT, PERMIT, PERMIT, PLACE, 1 << TAG_TIME, 1 << TAG_TIME, 1 << TAG_DELAY};
	bool is_block = shape_kind(ref->identity) == KIND_BLOCK;

	if (shape_kind(ref->identity) == KIND_VALUE ||
	    (!table->ties && kind_is_scope(shape_key_kind(ref->identity))))
		return "is of no known kind";
	for (int i = 0; i < ENTRY_WORDS; i++)
		if (!word_is_sound(table, ref, &ref->entry->words[i],
		                   is_block ? block_tags(ref) : tags[i]))
			return "has a bad word";
	for (enum array array = ARRAY_PERMITS; array <= ARRAY_LINE; array++) {
		struct array_iter iter = array_begin(table, ref, array);

		while (array_next(&iter))
			;
		if (iter.result < 0)
			return "has lost a block";
	}
	return NULL;
}

static const char *find_value_fault(const struct table *table, const struct entry_ref *ref)
{
	struct value value;
	struct record_ref record;
	int result = cell_current(table, ref, &record);

	if (!result)
		result = cell_read(table, &record, &value, NULL);
	if (!result && record.shm &&
	    atomic_load(&record.shm->entry) != index_of(&table->names, ref->entry) &&
	    entry_is_current(ref))
		return "names another value's cell";
	return result < 0 ? "has a bad cell" : NULL;
}

static void check_index(struct checker *checker, const struct index *index, const char *thing,
                        const char *(*find_fault)(const struct table *, const struct entry_ref *))
{
	const struct table *table = checker->table;

	for (uint32_t i = 0; i < index->count; i++) {
		struct entry_ref ref = entry_read(&index->entries[i]), found;
		const char *fault;
		struct name name;

		if (control_state(ref.control) != ENTRY_LIVE)
			continue;
		name_read(table, ref.entry, &name);
		if (!index_find(index, &name, &found))
			fault = "cannot be found by its name";
		else if (found.entry != ref.entry)
			fault = "has the same name as another";
		else
			fault = find_fault(table, &ref);
		if (fault && entry_has_same_name(&ref))
			report_item(checker, thing, i, fault, CURE_REBUILD);
	}
}

int domlock_check(domlock *dl, domlock_problem_visitor *visit, void *context)
{
	int error = handle_check(dl, NEED_NOTHING);

	if (error)
		return error;

	struct table *table = &dl->limiter.table;
	struct checker checker = {table, visit, context, 0};

	if (file_verify(&table->file) != 0)
		return health_verify(table);
	if ((error = check_fixed_parts(&checker)))
		return error;
	for (uint32_t member = 0; member < table->member_count; member++)
		check_member(&checker, member);
	check_pool(&checker, &table->leases, "lease");
	check_pool(&checker, &table->places, "place");
	check_pool(&checker, &table->cells, "cell");
	check_index(&checker, &table->keys, "key entry", find_key_fault);
	check_index(&checker, &table->names, "value entry", find_value_fault);

	if (checker.faults)
		return error_set(-EUCLEAN, "%.300s has %zu fault%s", table->file.path,
		                 checker.faults, checker.faults == 1 ? "" : "s");
	return 0;
}
