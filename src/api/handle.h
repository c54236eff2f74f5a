/* SPDX-License-Identifier: MIT */
/* The handle, and the checks that public calls start with. */
#ifndef DOMLOCK_HANDLE_H
#define DOMLOCK_HANDLE_H

#include "keys/address.h"
#include "permit/policy.h"
#include "table/health.h"
#include "wait/keeper.h"

struct domlock {
	bool *is_ours;   /* in a page that the kernel zeroes for a forked child */
	uint64_t serial; /* see last_host.h */
	struct sites *sites;
	enum domlock_priority priority; /* of the requests that name none */
	struct limiter limiter;
	struct wait_state waits;
	struct keeper keeper;
	pthread_mutex_t rules_writer; /* LOCK_RULES does not keep one handle's threads apart */
	struct domlock_swept swept_at_open;
	_Atomic bool has_reported_sweep;
};

enum need {
	NEED_NOTHING = 0,
	NEED_MEMBER = 1 << 0,
	NEED_HEALTH = 1 << 1,
	NEED_ALL = NEED_MEMBER | NEED_HEALTH,
};

static inline int handle_check(domlock *dl, enum need need)
{
	if (!dl)
		return error_set(-EINVAL, "the handle is NULL");
	if (!*dl->is_ours)
		return -ECHILD;
	if (need & NEED_MEMBER && !dl->limiter.table.me)
		return error_plain(-EROFS);
	return need & NEED_HEALTH
	               ? health_check(&dl->limiter.table, table_coarse_now(&dl->limiter.table))
	               : 0;
}

#define require(pointer) ((pointer) ? 0 : error_set(-EINVAL, "`" #pointer "` is NULL"))

static inline int check_timeout(int64_t timeout_ns)
{
	return timeout_ns >= DOMLOCK_FOREVER
	               ? 0
	               : error_set(-EINVAL, "a timeout is 0 or more, or DOMLOCK_FOREVER");
}

static inline int check_priority(uint64_t priority)
{
	return priority <= DOMLOCK_PRIORITY_HIGH
	               ? 0
	               : error_set(-EINVAL, "a priority is one of enum domlock_priority");
}

/* Room for the key of a target that was not prepared. */
struct scratch {
	struct key key;
	struct site site;
	char address[ADDRESS_SIZE];
};

struct prepared {
	struct domlock_target target;
	uint64_t table_checksum; /* hashes and rules differ between tables */
	_Atomic uint64_t memo;
	struct key key;
	char bytes[];
};

/* Works out scratch->key. */
int target_resolve(domlock *dl, const struct domlock_target *target, struct scratch *scratch);

/* *out lasts as long as the target and the scratch do. */
static inline int target_key(domlock *dl, const struct domlock_target *target,
                             struct scratch *scratch, const struct key **out)
{
	const struct prepared *prepared =
		target && target->kind == DOMLOCK_PREPARED ? target->data : NULL;

	if (prepared && prepared->table_checksum == dl->limiter.table.constants.checksum) {
		*out = &prepared->key;
		return 0;
	}
	*out = &scratch->key;
	return target_resolve(dl, target, scratch);
}

/* The same for a site that will be reached at `address`, unless that is NULL. */
int target_key_at(domlock *dl, const struct domlock_target *target, const char *address,
                  struct scratch *scratch, const struct key **out);

/* The key of a site's host, which lasts as long as the site's. False if it is no site's. */
bool key_of_host(const struct table *table, const struct key *site, struct key *out);

/* The other way round: works out scratch->key. */
int key_of_site(domlock *dl, const struct key *host, struct scratch *scratch);

/* handle_check(), then target_key(). */
int handle_key(domlock *dl, enum need need, const struct domlock_target *target,
               struct scratch *scratch, const struct key **out);

/*
 * Structs that start with their size. A caller's may be shorter than ours, or
 * longer if the excess is zero. A result must have room for its permit.
 */
enum {
	SIZED_LEAST = sizeof(size_t),
	RESULT_LEAST = offsetof(struct domlock_result, previous) + sizeof(uint32_t),
};

int sized_read(void *to, size_t size, const void *from);
int sized_check(const void *to, size_t least);
void sized_write(void *to, const void *from, size_t size);

#endif
