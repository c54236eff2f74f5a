/* SPDX-License-Identifier: MIT */
#include "api/batch.h"

enum { REQUEST_FLAGS = DOMLOCK_TOKEN | DOMLOCK_BY_TICKET | DOMLOCK_WAIT_FOR_ROOM | DOMLOCK_ALL };

static int check_all_of(const struct table *table, size_t count)
{
	if (count > DOMLOCK_ALL_MAX)
		return error_set(
			-EINVAL,
			"one permit is for at most %d keys, not %zu; put some of them in a "
			"group, or leave hosts, addresses and the total to the rules",
			DOMLOCK_ALL_MAX, count);
	return table_require_extended(table, "a permit for several keys");
}

static int check_terms(const struct table *table, const struct domlock_request *terms)
{
	int error;

	if (terms->flags & DOMLOCK_ALL && (error = check_all_of(table, terms->count)))
		return error;
	if (!terms->targets || !terms->count || terms->count > DOMLOCK_BATCH_MAX)
		return error_set(-EINVAL, "a request has 1 to %d targets", DOMLOCK_BATCH_MAX);
	if (terms->ttl_ns < 0)
		return error_set(-EINVAL, "a time to live is not negative");
	if (terms->flags & ~(uint64_t)REQUEST_FLAGS)
		return error_set(-EINVAL, "unknown flags in the request");
	return (error = check_priority(terms->priority)) ? error : check_cost(table, terms->cost);
}

static int key_at(domlock *dl, const struct domlock_request *terms, size_t index,
                  struct scratch *scratch, const struct key **out)
{
	const struct domlock_target *target = &terms->targets[index];

	return terms->addresses ? target_key_at(dl, target, terms->addresses[index], scratch, out)
	                        : target_key(dl, target, scratch, out);
}

NOINLINE static int copy_keys(domlock *dl, const struct domlock_request *terms, struct batch *batch)
{
	/* One allocation, with the policies after the keys. */
	struct key *copies = calloc(terms->count, sizeof(struct key) + sizeof(struct policy));

	if (!copies)
		return error_plain(-ENOMEM);
	batch->keys = batch->copies = copies;
	batch->policies = (struct policy *)(void *)(copies + terms->count);
	for (uint32_t i = 0; i < terms->count; i++, batch->copy_count++) {
		const struct key *key;
		int error = key_at(dl, terms, i, &batch->one_key, &key);

		if (error || (error = key_copy(&copies[i], key))) {
			batch->at_fault = i;
			return error_set(error, "target %u: %s", i, domlock_explain(error));
		}
	}
	return 0;
}

int batch_fill(domlock *dl, struct domlock_request *terms, struct batch *batch)
{
	if (terms->count <= 1)
		terms->flags &= ~(uint64_t)DOMLOCK_ALL;

	int error = check_terms(&dl->limiter.table, terms);

	if (error)
		return error;
	if (terms->count > 1)
		return copy_keys(dl, terms, batch);
	batch->one_policy.is_known = false;
	return key_at(dl, terms, 0, &batch->one_key, &batch->keys);
}

void batch_free_copies(struct batch *batch)
{
	for (size_t i = 0; i < batch->copy_count; i++)
		key_drop(&batch->copies[i]);
	free(batch->copies);
}
