/* SPDX-License-Identifier: MIT */
/*
 * liburcu has one set of readers and locks for the whole process, which we share
 * with a program that uses it too. That rules out the two obvious things.
 *
 * Waiting for a grace period in a call, or in the keeper, would wait for the
 * program's read sections, and for ever inside one. So retired objects collect
 * until they are worth a thread, which waits for them and then ends.
 *
 * Registering liburcu's fork hooks would deadlock fork() in a program that has
 * registered them itself, and there is no way to ask. Without them a child may
 * inherit liburcu's locks held, so there we use a lock of our own instead.
 */
#include "sys/grace.h"

#include "sys/thread.h"

#include <stdbool.h>

enum { BATCH_BYTES = 1 << 20 };

_Atomic enum grace_method grace_method;
pthread_rwlock_t grace_readers = PTHREAD_RWLOCK_INITIALIZER;
static atomic_bool has_reaper;

static void start_afresh_in_child(void)
{
	if (atomic_load(&grace_method) != GRACE_UNUSED)
		atomic_store(&grace_method, GRACE_BY_LOCK);
	pthread_rwlock_init(&grace_readers, NULL);
	atomic_store(&has_reaper, false);
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, start_afresh_in_child);
}

static void destroy_chain(struct retired *object)
{
	for (struct retired *next; object; object = next) {
		next = object->next;
		object->destroy(object);
	}
}

static void *reap(void *batch)
{
	if (atomic_load(&grace_method) == GRACE_BY_LOCK) {
		pthread_rwlock_wrlock(&grace_readers);
		pthread_rwlock_unlock(&grace_readers);
	} else {
		urcu_bp_synchronize_rcu();
	}
	atomic_store(&has_reaper, false);
	destroy_chain(batch);
	return NULL;
}

static void push_chain(struct retired_list *list, struct retired *object)
{
	for (struct retired *next; object; object = next) {
		next = object->next;
		atomic_fetch_add(&list->bytes, object->bytes);
		object->next = atomic_load(&list->first);
		while (!atomic_compare_exchange_weak(&list->first, &object->next, object))
			;
	}
}

void grace_retire(struct retired_list *list, struct retired *object)
{
	pthread_t reaper;

	object->next = NULL;
	push_chain(list, object);
	/* One reaper at a time, or they would pile up behind a long read section. */
	if (atomic_load(&list->bytes) < BATCH_BYTES || atomic_exchange(&has_reaper, true))
		return;
	atomic_store(&list->bytes, 0);

	struct retired *batch = atomic_exchange(&list->first, NULL);

	if (thread_start(&reaper, reap, batch) == 0) {
		pthread_detach(reaper);
	} else {
		push_chain(list, batch);
		atomic_store(&has_reaper, false);
	}
}

void grace_destroy_all(struct retired_list *list)
{
	destroy_chain(atomic_exchange(&list->first, NULL));
}
