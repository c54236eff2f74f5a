/* SPDX-License-Identifier: MIT */
#include "api/last_host.h"

#include <stdlib.h>

struct last_host {
	uint64_t serial; /* of the handle that it is good for, or 0 */
	_Atomic uint64_t memo;
	struct scratch scratch;
};

/* Not _Thread_local: under dlopen(), glibc ends the process if it cannot allocate one of those. */
static pthread_key_t thread_key;
static bool has_thread_key;

static void make_thread_key(void)
{
	has_thread_key = pthread_key_create(&thread_key, free) == 0;
}

uint64_t last_host_new_serial(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static _Atomic uint64_t issued;

	pthread_once(&once, make_thread_key);
	return has_thread_key ? atomic_fetch_add(&issued, 1) + 1 : 0;
}

NOINLINE static struct last_host *give_thread_one(void)
{
	struct last_host *last = calloc(1, sizeof(*last));

	if (last && pthread_setspecific(thread_key, last) == 0)
		return last;
	free(last);
	return NULL;
}

HOT int last_host_key(domlock *dl, const struct domlock_target *target, struct scratch *scratch,
                      const struct key **out)
{
	struct last_host *last;

	if (!dl->serial || !target || target->kind != DOMLOCK_SITE || !target->data ||
	    !((last = pthread_getspecific(thread_key)) || (last = give_thread_one())))
		return target_key(dl, target, scratch, out);

	struct key *key = &last->scratch.key;

	*out = key;
	if (target->length == key->subdomain_length + key->length && last->serial == dl->serial &&
	    memcmp(target->data, last->scratch.site.host, target->length) == 0) {
		key->memo = &last->memo;
		return 0;
	}

	int error = target_resolve(dl, target, &last->scratch);

	last->serial = error ? 0 : dl->serial;
	atomic_store_explicit(&last->memo, 0, memory_order_relaxed);
	return error;
}
