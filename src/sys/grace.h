/* SPDX-License-Identifier: MIT */
/* Read sections, and freeing an object once no read section can see it. Nothing here blocks. */
#ifndef DOMLOCK_GRACE_H
#define DOMLOCK_GRACE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <urcu/urcu-bp.h>

/* The first member of an object that can be retired. */
struct retired {
	struct retired *next;
	size_t bytes; /* that `destroy` gives back */
	void (*destroy)(struct retired *object);
};

/* Starts zeroed. */
struct retired_list {
	_Atomic(struct retired *) first;
	_Atomic size_t bytes;
};

/* How this process marks its read sections. Only a fork changes it once it is set. */
enum grace_method {
	GRACE_UNUSED, /* no read section yet, so a child inherits nothing of ours */
	GRACE_BY_RCU,
	GRACE_BY_LOCK,
};

extern _Atomic enum grace_method grace_method;
extern pthread_rwlock_t grace_readers;

static inline void grace_read_lock(void)
{
	enum grace_method method = atomic_load(&grace_method);

	if (method == GRACE_BY_LOCK) {
		pthread_rwlock_rdlock(&grace_readers);
		return;
	}
	if (method == GRACE_UNUSED)
		atomic_store(&grace_method, GRACE_BY_RCU);
	urcu_bp_read_lock();
}

static inline void grace_read_unlock(void)
{
	if (atomic_load(&grace_method) == GRACE_BY_LOCK)
		pthread_rwlock_unlock(&grace_readers);
	else
		urcu_bp_read_unlock();
}

/* Destroys, at some later time, an object that no new read section can find. */
void grace_retire(struct retired_list *list, struct retired *object);

/* Destroys what is still on the list. The caller knows that none of it is being read. */
void grace_destroy_all(struct retired_list *list);

#endif
