/* SPDX-License-Identifier: MIT */
/* A handle's life: joining a table and leaving it. */
#include "api/create.h"
#include "api/last_host.h"
#include "permit/permit.h"
#include "permit/rules_copy.h"
#include "permit/sweep.h"
#include "table/account.h"
#include "table/cell.h"
#include "table/membership.h"
#include "table/slot.h"
#include "wait/calls.h"

#include <sys/mman.h>

enum {
	OPEN_FLAGS = (DOMLOCK_OPERATOR << 1) - 1,
	NEVER_CREATES = DOMLOCK_EXISTING | DOMLOCK_READ_ONLY,
	OPENS_MAX = 250, /* of a table that is removed each time */
};

const char *domlock_version(void)
{
	return PACKAGE_VERSION;
}

static int check_options(const struct domlock_options *options)
{
	if (options->flags & ~(uint64_t)OPEN_FLAGS)
		return error_set(-EINVAL, "unknown flags in the options");
	if (options->flags & DOMLOCK_EXCLUSIVE && options->flags & NEVER_CREATES)
		return error_set(-EINVAL,
		                 "DOMLOCK_EXCLUSIVE conflicts with a flag that never creates");
	if (options->label && strlen(options->label) > DOMLOCK_LABEL_MAX)
		return error_set(-EINVAL, "a label has at most %d bytes", DOMLOCK_LABEL_MAX);
	if (options->format > FORMAT_LATEST)
		return error_set(-EINVAL, "a table's format is 1 or 2");

	int error = check_priority(options->priority);

	return error ? error : check_timeout(options->slot_timeout_ns);
}

/* -EAGAIN: the table went away as soon as it was made. */
static int find_or_create(struct file *file, const struct domlock_options *options,
                          int64_t namespace_offset_ns)
{
	if (options->flags & DOMLOCK_NO_TABLE)
		return create_table(file, options, namespace_offset_ns);

	int error = options->flags & DOMLOCK_EXCLUSIVE ? -ENOENT : file_open(file, options->flags);

	if (error != -ENOENT || options->flags & NEVER_CREATES)
		return error;
	error = create_table(file, options, namespace_offset_ns);
	if (error && (error != -EEXIST || options->flags & DOMLOCK_EXCLUSIVE))
		return error;
	error = file_open(file, options->flags);
	return error == -ENOENT ? -EAGAIN : error;
}

static int map_table(struct table *table, const struct domlock_options *options)
{
	int64_t namespace_offset_ns;
	int error = clock_offset(&namespace_offset_ns);

	if (error)
		return error;
	for (int opens = 0; opens < OPENS_MAX; opens++) {
		error = find_or_create(&table->file, options, namespace_offset_ns);
		if (!error && !(error = table_attach(table)))
			error = table_set_clock(table, namespace_offset_ns);
		if (!error && !(options->flags & (DOMLOCK_READ_ONLY | DOMLOCK_NO_TABLE)))
			error = slot_take(table, options->flags & DOMLOCK_OPERATOR,
			                  options->slot_timeout_ns);
		if (error != -EAGAIN)
			return error;
		table->me = NULL;
		file_close(&table->file);
	}
	return error_set(-EIDRM, "%.300s is being removed", table->file.path);
}

static int join(domlock *dl, const char *label)
{
	struct table *table = &dl->limiter.table;
	int error = 0;

	/* What the last occupant left names this slot, and must go before we seem to own it. */
	if (member_phase(atomic_load(&table->me->state)) != MEMBER_VACANT)
		error = sweep(table, &dl->swept_at_open);
	if (!error)
		error = keeper_start(&dl->keeper, &dl->waits);
	if (error)
		return error;
	member_join(table, label ? label : program_invocation_short_name);
	account_take(table);
	return 0;
}

static int handle_open(domlock *dl, const char *name, const struct domlock_options *options)
{
	struct table *table = &dl->limiter.table;
	const struct shm_constants *constants = &table->constants;
	int error = file_init(&table->file, name);

	dl->serial = last_host_new_serial();
	dl->priority = options->priority ? options->priority : DOMLOCK_PRIORITY_NORMAL;
	wait_state_init(&dl->waits, &dl->limiter);
	pthread_mutex_init(&dl->rules_writer, NULL);
	pthread_mutex_init(&dl->limiter.rules_mutex, NULL);
	pthread_mutex_init(&dl->limiter.lease_memo_mutex, NULL);
	pthread_mutex_init(&dl->limiter.held_keys.mutex, NULL);
	if (error)
		return error;

	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return error_plain(-ENOMEM);
	dl->is_ours = page;
	*dl->is_ours = true;
	if (madvise(page, 1, MADV_WIPEONFORK) < 0)
		return error_set(-ENOSYS,
		                 "MADV_WIPEONFORK is refused here; use Linux 4.14 or later, "
		                 "outside any sandbox that lacks it, such as gVisor");

	if ((error = map_table(table, options)) ||
	    (error = sites_new(table_item(table, SECTION_SUFFIXES, 0),
	                       constants->sections[SECTION_SUFFIXES].count,
	                       constants->features & FEATURE_EXACT_HOST, constants->max_keys,
	                       &dl->sites)))
		return error;
	return table->me ? join(dl, options->label) : 0;
}

static void handle_free(domlock *dl)
{
	descriptor_close(&dl->waits.signal);
	sites_free(dl->sites);
	rules_forget(&dl->limiter);
	file_destroy(&dl->limiter.table.file);
	if (dl->is_ours)
		munmap(dl->is_ours, 1);
	free(dl);
}

int domlock_open(const char *table, const struct domlock_options *options, domlock **out)
{
	struct domlock_options known;
	int error, cancel_state;

	if ((error = require(out)))
		return error;
	*out = NULL;
	if ((error = sized_read(&known, sizeof(known), options)) || (error = check_options(&known)))
		return error;

	domlock *dl = calloc(1, sizeof(*dl));

	if (!dl)
		return error_plain(-ENOMEM);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	error = handle_open(dl, table, &known);
	if (error)
		handle_free(dl);
	else
		*out = dl;
	pthread_setcancelstate(cancel_state, NULL);
	return error;
}

/* Dying anywhere in here is an ordinary death. */
static void leave(domlock *dl)
{
	struct table *table = &dl->limiter.table;

	domlock_shutdown(dl);
	wait_abandon(&dl->waits);
	permit_release_all(&dl->limiter);
	held_keys_free(&dl->limiter.held_keys);
	member_leave(table);
	keeper_stop(&dl->keeper);
	cells_sweep(table);
	member_vacate(table, table->self, atomic_load(&table->me->state));
	/* Closing is not enough while a new child has yet to drop its copy of the descriptor. */
	file_unlock(&table->file, LOCK_MEMBERS + (off_t)table->self);
}

void domlock_close(domlock *dl)
{
	int cancel_state;

	if (!dl)
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	/*
	 * A forked child has no mapping, and leaves the parent's requests alone: some
	 * thread may have been half-way through changing them.
	 */
	if (!*dl->is_ours)
		dl->limiter.table.file.base = NULL;
	else if (dl->limiter.table.me)
		leave(dl);
	handle_free(dl);
	pthread_setcancelstate(cancel_state, NULL);
}
