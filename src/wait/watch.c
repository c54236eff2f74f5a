/* SPDX-License-Identifier: MIT */
#include "wait/watch.h"

#include "permit/sweep.h"
#include "table/health.h"
#include "table/membership.h"

#include <string.h>

enum {
	EVENTS_OF_SWEEPING = DOMLOCK_EVENT_RECLAIMED | DOMLOCK_EVENT_VALUE,
	EVENTS_OF_PRESENCE = DOMLOCK_EVENT_JOINED | DOMLOCK_EVENT_LEFT | DOMLOCK_EVENT_DIED,
};

static bool follows_deaths(const struct wait_state *waits)
{
	return waits->label_waiters ||
	       waits->event_types & (DOMLOCK_EVENT_DIED | EVENTS_OF_SWEEPING);
}

static void await_the_living(struct wait_state *waits)
{
	for (uint32_t member = 0; member < members_end(waits->table); member++)
		if (member_is_alive(waits->table, member))
			member_set_add(&waits->awaited, member);
}

static void subscribe(struct wait_state *waits)
{
	/* Pairs with events_emit(), which comes after its change and reads this. */
	atomic_store(&waits->table->me->watching,
	             waits->event_types | (follows_deaths(waits) ? EVENTS_OF_PRESENCE : 0));
	if (follows_deaths(waits))
		await_the_living(waits);
}

/* One event is read ahead, so that the descriptor is readable only when there is one. */
static void read_ahead(struct wait_state *waits)
{
	if (waits->event_types && !waits->has_event)
		waits->has_event = events_read(waits->table, &waits->cursor, waits->event_types,
		                               &waits->event);
}

void watch_set(struct wait_state *waits, uint32_t types)
{
	wait_state_lock(waits);
	if (!waits->event_types || !types)
		waits->cursor = events_from_now(waits->table);
	waits->event_types = types ? types | DOMLOCK_EVENT_MISSED : 0;
	waits->has_event = waits->has_event && waits->event.type & waits->event_types;
	subscribe(waits);
	read_ahead(waits);
	wait_state_unlock(waits);
}

int watch_next(struct wait_state *waits, struct domlock_event *out)
{
	wait_state_lock(waits);
	read_ahead(waits);

	bool has_event = waits->has_event;

	if (has_event) {
		*out = waits->event;
		waits->has_event = false;
		read_ahead(waits);
	}
	wait_state_unlock(waits);
	if (has_event)
		return 0;
	return atomic_load(&waits->table->fault) ? health_verify(waits->table) : -EAGAIN;
}

void watch_wake_label_waiters(struct wait_state *waits)
{
	if (waits->label_waiters) {
		atomic_fetch_add(&waits->rounds, 1);
		futex_wake_all(&waits->rounds);
	}
}

/* Says whether any of the dead have yet to be swept. */
static bool mark_the_dead(struct table *table)
{
	bool has_unswept = false;

	for (uint32_t member = 0; member < members_end(table); member++) {
		member_mark_if_dead(table, member);

		enum member_phase phase = member_phase(atomic_load(&table->members[member].state));

		has_unswept |= phase == MEMBER_DEAD || phase == MEMBER_GONE;
	}
	return has_unswept;
}

void watch_round(struct wait_state *waits, bool looks_for_expiry)
{
	struct domlock_swept ignored = {0};

	if (follows_deaths(waits)) {
		/* First, so that whoever dies from here on wakes the keeper again. */
		await_the_living(waits);
		if (mark_the_dead(waits->table) && waits->event_types & EVENTS_OF_SWEEPING)
			sweep(waits->table, NULL);
	}
	if (looks_for_expiry && waits->event_types & DOMLOCK_EVENT_EXPIRED)
		sweep_leases(waits->table, &ignored);
	read_ahead(waits);
	watch_wake_label_waiters(waits);
}

static bool label_is_present(const struct table *table, const char *label)
{
	struct domlock_member_info info;

	for (uint32_t member = 0; member < members_end(table); member++)
		if (member != table->self && member_is_alive(table, member) &&
		    member_read(table, member, &info) && strcmp(info.label, label) == 0)
			return true;
	return false;
}

static void count_label_waiter(struct wait_state *waits, int change)
{
	wait_state_lock(waits);
	waits->label_waiters += change;
	subscribe(waits);
	wait_state_unlock(waits);
}

int watch_label(struct wait_state *waits, const char *label, bool present, int64_t timeout_ns)
{
	struct table *table = waits->table;
	int64_t deadline = deadline_after(table_now(table), timeout_ns);
	int result = -EINPROGRESS;

	count_label_waiter(waits, 1);
	while (result == -EINPROGRESS) {
		uint32_t rounds = atomic_load(&waits->rounds);
		int64_t now = table_now(table);

		if (atomic_load(&waits->is_shut))
			result = -ECANCELED;
		else if (atomic_load(&table->fault))
			result = health_verify(table);
		else if (label_is_present(table, label) == present)
			result = 0;
		else if (now >= deadline)
			result = timeout_ns ? -ETIMEDOUT : -EAGAIN;
		else
			futex_wait(&waits->rounds, rounds, deadline - now);
	}
	count_label_waiter(waits, -1);
	return result;
}
