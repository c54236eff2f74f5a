/* SPDX-License-Identifier: MIT */
#include "permit/rules_copy.h"

#include <pthread.h>
#include <stdlib.h>

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(urcu_bp_before_fork, urcu_bp_after_fork_parent, urcu_bp_after_fork_child);
}

static void copy_free(struct rules_copy *copy)
{
	if (copy) {
		free(copy->set);
		stragglers_free(&copy->stragglers);
		free(copy);
	}
}

/* Threads may race here and even install an older copy; the next reader mends that. */
int rules_refresh(struct limiter *limiter)
{
	const struct table *table = &limiter->table;
	struct rules_copy *copy = calloc(1, sizeof(*copy));
	int error = copy ? rules_fetch(table, &copy->set, &copy->generation) : error_plain(-ENOMEM);
	int cancel_state;

	if (!error) {
		ruleset_slowest_suffix(copy->set, &copy->slowest_suffix);
		error = stragglers_find(table, copy->set, copy->generation, &copy->stragglers);
	}
	if (!error)
		copy = atomic_exchange(&limiter->rules, copy);
	if (!error && copy) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
		urcu_bp_synchronize_rcu();
		pthread_setcancelstate(cancel_state, NULL);
	}
	copy_free(copy);
	return error;
}

void rules_tidy(struct limiter *limiter)
{
	if (!rules_have_had_groups(&limiter->table))
		return;
	urcu_bp_read_lock();

	const struct rules_copy *copy = atomic_load(&limiter->rules);
	bool has_shrunk = copy && stragglers_have_shrunk(&limiter->table, &copy->stragglers);

	urcu_bp_read_unlock();
	if (has_shrunk)
		rules_refresh(limiter);
}

void rules_forget(struct limiter *limiter)
{
	copy_free(atomic_exchange(&limiter->rules, NULL));
}
