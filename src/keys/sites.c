/* SPDX-License-Identifier: MIT */
#include "keys/sites.h"

#include "keys/host.h"
#include "keys/plain_host.h"
#include "keys/suffixes.h"
#include "sys/error.h"
#include "sys/hash.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>

/*
 * A look in the suffix list costs many times the rest of an acquire, so its
 * answers are cached. An answer is one word: the host's hash, with the low byte
 * replaced by the key's offset in the host. A word is stored atomically and never
 * goes out of date, so the cache needs no lock and no ordering.
 *
 * Two hosts could share a word. The seed is secret, which leaves chance: under
 * one in 10^12 lookups with the largest cache, and one in 10^14 by default.
 */
enum { WAYS = 4, SETS_MIN = 1 << 8, SETS_MAX = 1 << 22 };
#define OFFSET_MASK UINT64_C(0xff)

struct cache_set {
	_Atomic uint64_t words[WAYS]; /* newest first; 0 is empty */
};

struct sites {
	bool exact_host;
	uint64_t seed;
	struct cache_set *cache;
	size_t set_count; /* a power of two */
	const void *list;
	size_t list_size;
	psl_ctx_t *_Atomic suffixes; /* NULL until a target needs them */
};

static uint64_t random_seed(void)
{
	struct timespec now;
	uint64_t seed;

	if (getrandom(&seed, sizeof(seed), GRND_NONBLOCK) == sizeof(seed))
		return seed;
	/* It fails early in boot or under seccomp. No web site knows our clock or our stack. */
	clock_gettime(CLOCK_MONOTONIC, &now);
	return XXH3_64bits_withSeed(&now, sizeof(now), (uintptr_t)&now);
}

int sites_new(const void *list, size_t size, bool exact_host, size_t expected_keys,
              struct sites **out)
{
	size_t set_count = SETS_MIN;

	while (set_count < SETS_MAX && set_count * WAYS < expected_keys)
		set_count *= 2;

	/* Mapped rather than cleared, so that it costs only the pages that get used. */
	void *cache = mmap(NULL, set_count * sizeof(struct cache_set), PROT_READ | PROT_WRITE,
	                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (cache == MAP_FAILED)
		return error_plain(-ENOMEM);
	*out = malloc(sizeof(**out));
	if (!*out) {
		munmap(cache, set_count * sizeof(struct cache_set));
		return error_plain(-ENOMEM);
	}
	**out = (struct sites){
		.exact_host = exact_host,
		.seed = random_seed(),
		.cache = cache,
		.set_count = set_count,
		.list = list,
		.list_size = size,
	};
	return 0;
}

void sites_free(struct sites *sites)
{
	if (!sites)
		return;
	psl_free(atomic_load(&sites->suffixes));
	munmap(sites->cache, sites->set_count * sizeof(struct cache_set));
	free(sites);
}

/* Racing threads each load a copy, and one wins. A lock could be left held by a fork. */
static int get_suffixes(struct sites *sites, psl_ctx_t **out)
{
	psl_ctx_t *winner = NULL;

	if ((*out = atomic_load(&sites->suffixes)))
		return 0;

	int error = suffixes_load(sites->list, sites->list_size, out);

	if (!error && !atomic_compare_exchange_strong(&sites->suffixes, &winner, *out)) {
		psl_free(*out);
		*out = winner;
	}
	return error;
}

static int drop_subdomains(struct site *site, size_t offset)
{
	site->key += offset;
	site->length -= offset;
	return 0;
}

__attribute__((noinline)) static int ask_the_list(struct sites *sites, struct cache_set *set,
                                                  uint64_t fingerprint, struct site *site)
{
	psl_ctx_t *suffixes;
	int error = get_suffixes(sites, &suffixes);

	if (error)
		return error;

	size_t offset = suffixes_find_domain(suffixes, site->host);
	uint64_t word = fingerprint | offset;

	/* Each word moves down a place. A race may lose one, which costs only another look. */
	for (size_t way = 0; way < WAYS && word; way++)
		word = atomic_exchange_explicit(&set->words[way], word, memory_order_relaxed);
	return drop_subdomains(site, offset);
}

/* Out of line, as is key_of_any_target(), to keep the shortest path free of their set-up. */
__attribute__((noinline)) static int narrow_to_domain(struct sites *sites, struct site *site)
{
	uint64_t hash = XXH3_64bits_withSeed(site->host, site->length, sites->seed);
	uint64_t fingerprint = hash & ~OFFSET_MASK;
	struct cache_set *set = &sites->cache[hash & (sites->set_count - 1)];

	for (size_t way = 0; way < WAYS; way++) {
		uint64_t offset =
			atomic_load_explicit(&set->words[way], memory_order_relaxed) ^ fingerprint;

		/* Any other fingerprint leaves high bits set. */
		if (offset < site->length)
			return drop_subdomains(site, (size_t)offset);
	}
	return ask_the_list(sites, set, fingerprint, site);
}

__attribute__((noinline)) static int key_of_any_target(struct sites *sites, const char *target,
                                                       size_t length, struct site *out)
{
	bool is_address;
	int error = host_parse(target, length, out, &is_address);

	if (error || is_address || sites->exact_host)
		return error;
	return strchr(out->host, '.') == strrchr(out->host, '.') ? 0 : narrow_to_domain(sites, out);
}

int sites_key(struct sites *sites, const char *target, size_t length, struct site *out)
{
	uint64_t dots;

	if (!plain_host_parse(target, length, out, &dots))
		return key_of_any_target(sites, target, length, out);
	/* Two labels are a registrable domain or a public suffix: their own key either way. */
	if (!(dots & (dots - 1)) || sites->exact_host)
		return 0;
	return narrow_to_domain(sites, out);
}
