/* SPDX-License-Identifier: MIT */
#include "permit/held_keys.h"

int held_keys_note(struct held_keys *held, const struct pool *leases, uint32_t index,
                   const struct key *key)
{
	struct key *keys = atomic_load(&held->by_lease);

	if (!keys) {
		struct key *fresh = calloc(leases->count, sizeof(*fresh));

		if (!fresh)
			return error_plain(-ENOMEM);
		if (atomic_compare_exchange_strong(&held->by_lease, &keys, fresh))
			keys = fresh;
		else
			free(fresh);
	}
	if (name_equals(&keys[index].name, &key->name))
		return 0;
	mark_raise(&held->mark, index);

	struct key former = keys[index], bare = *key;

	key_begin(&bare, key->kind, key->bytes, key->length);
	pthread_mutex_lock(&held->mutex);

	int error = key_copy(&keys[index], &bare);

	pthread_mutex_unlock(&held->mutex);
	if (!error)
		key_drop(&former);
	return error;
}

const struct key *held_keys_find(const struct held_keys *held, uint32_t index)
{
	const struct key *keys = atomic_load(&held->by_lease);

	return keys && keys[index].length ? &keys[index] : NULL;
}

int held_keys_copy(struct held_keys *held, uint32_t index, struct key *out)
{
	pthread_mutex_lock(&held->mutex);

	const struct key *key = held_keys_find(held, index);
	int error = key ? key_copy(out, key) : -ENOENT;

	pthread_mutex_unlock(&held->mutex);
	return error;
}

void held_keys_free(struct held_keys *held)
{
	struct key *keys = atomic_load(&held->by_lease);

	for (uint32_t index = 0; index < atomic_load(&held->mark); index++)
		key_drop(&keys[index]);
	free(keys);
}
