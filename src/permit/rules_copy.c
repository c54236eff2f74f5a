/* SPDX-License-Identifier: MIT */
/*
 * Every acquire reads the copy, and an old one must be freed once nobody does.
 * The obvious tool is RCU, but liburcu has one set of readers and locks for the
 * whole process. A grace period would wait for the program's own read sections.
 * Its fork hooks deadlock if the program has registered them too, and without
 * them a child can inherit its locks held.
 *
 * So each thread keeps a reference to the copy that it read last, and only a
 * change of rules makes it take another. Reading writes nothing, and nobody waits
 * for a reader. The price is that an idle thread keeps one old copy alive.
 */
#include "permit/rules_copy.h"

#include <stdlib.h>

pthread_key_t rules_last_read;
static int key_error;

static void copy_free(struct urcu_ref *ref)
{
	struct rules_copy *copy = caa_container_of(ref, struct rules_copy, ref);

	free(copy->set);
	stragglers_free(&copy->stragglers);
	free(copy);
}

/* Takes NULL. */
static void copy_put(void *copy)
{
	if (copy)
		urcu_ref_put(&((struct rules_copy *)copy)->ref, copy_free);
}

/* A new reference to the handle's copy, or NULL. */
static struct rules_copy *copy_get(struct limiter *limiter)
{
	pthread_mutex_lock(&limiter->rules_mutex);

	struct rules_copy *copy = atomic_load(&limiter->rules);

	if (copy)
		urcu_ref_get(&copy->ref);
	pthread_mutex_unlock(&limiter->rules_mutex);
	return copy;
}

/* Threads may race here and even install an older copy; the next reader then refreshes again. */
static int refresh(struct limiter *limiter)
{
	const struct table *table = &limiter->table;
	struct rules_copy *copy = calloc(1, sizeof(*copy));
	int error;

	if (!copy)
		return error_plain(-ENOMEM);
	urcu_ref_init(&copy->ref);
	if (!(error = rules_fetch(table, &copy->set, &copy->generation)) &&
	    !(error = stragglers_find(table, copy->set, copy->generation, &copy->stragglers))) {
		ruleset_slowest_suffixes(copy->set, &copy->slowest_suffixes);
		pthread_mutex_lock(&limiter->rules_mutex);
		copy = atomic_exchange(&limiter->rules, copy);
		pthread_mutex_unlock(&limiter->rules_mutex);
	}
	copy_put(copy);
	return error;
}

static void make_key(void)
{
	key_error = pthread_key_create(&rules_last_read, copy_put);
}

/* Makes `copy`, which may be NULL, the one that this thread read last. Takes its reference. */
static int keep(struct rules_copy *copy)
{
	void *former = pthread_getspecific(rules_last_read);
	bool is_kept = pthread_setspecific(rules_last_read, copy) == 0;

	copy_put(is_kept ? former : copy);
	return is_kept ? 0 : error_plain(-ENOMEM);
}

int rules_catch_up(struct limiter *limiter, const struct rules_copy **out)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, make_key);
	if (key_error)
		return error_set(-ENOMEM, "cannot make a thread-specific key: %s",
		                 strerror(key_error));
	for (;;) {
		struct rules_copy *copy = copy_get(limiter);

		if (copy && copy->generation == rules_generation(&limiter->table)) {
			*out = copy;
			return keep(copy);
		}
		copy_put(copy);

		int error = refresh(limiter);

		if (error)
			return error;
	}
}

void rules_tidy(struct limiter *limiter)
{
	struct rules_copy *copy = copy_get(limiter);

	if (copy && stragglers_have_shrunk(&limiter->table, &copy->stragglers))
		refresh(limiter);
	copy_put(copy);
}

void rules_forget(struct limiter *limiter)
{
	struct rules_copy *copy = atomic_exchange(&limiter->rules, NULL);

	if (copy)
		keep(NULL);
	copy_put(copy);
}
