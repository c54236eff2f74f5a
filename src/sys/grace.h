/* SPDX-License-Identifier: MIT */
/* Read sections, and freeing an object once no read section can see it. Nothing here blocks. */
#ifndef DOMLOCK_GRACE_H
#define DOMLOCK_GRACE_H

#include <stdatomic.h>
#include <stddef.h>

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

void grace_read_lock(void);
void grace_read_unlock(void);

/* Destroys, at some later time, an object that no new read section can find. */
void grace_retire(struct retired_list *list, struct retired *object);

/* Destroys what is still on the list. The caller knows that none of it is being read. */
void grace_destroy_all(struct retired_list *list);

#endif
