/* SPDX-License-Identifier: MIT */
#include "proof/chaos/witness.h"

#include "support/child.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SEATS_PER_PROCESS = THREADS * SEATS_PER_THREAD, SEATS = WORKERS * SEATS_PER_PROCESS };
enum { PERMITS_IN_AN_ENTRY = 3 };

struct witness *witness;
static struct post *own_post;

int witness_init(void)
{
	int fd = memfd_create("witness", 0);

	REQUIRE(fd >= 0 && ftruncate(fd, sizeof(*witness)) == 0);
	witness_attach(fd);
	return fd;
}

void witness_attach(int fd)
{
	witness = mmap(NULL, sizeof(*witness), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	REQUIRE(witness != MAP_FAILED);
}

struct post *witness_enter(int process)
{
	return own_post = &witness->posts[process];
}

void complain(const char *format, ...)
{
	va_list arguments;

	if (own_post->is_doomed)
		for (;;)
			pause();

	char text[512];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	/* The flag first: it fails the run even if a kill comes before the exit. */
	witness->has_complaint = true;
	fprintf(stderr, "# %s\n", text);
	_exit(1);
}

int expect_code(int code, const char *call, const int *allowed)
{
	for (; code && code != *allowed; allowed++)
		if (!*allowed)
			complain("%s gave %d: %s", call, code, domlock_explain(code));
	return code;
}

void raise_to(_Atomic uint64_t *highest, uint64_t value)
{
	uint64_t seen = *highest;

	while (seen < value && !atomic_compare_exchange_weak(highest, &seen, value))
		;
}

int64_t time_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

void nap(int64_t ns)
{
	nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
}

struct prior witness_prior(int key)
{
	return (struct prior){witness->epoch_loaded, witness->tokens[key],
	                      (int64_t)witness->paused_until[key]};
}

static struct seat *seat_at(int index)
{
	return &witness->posts[index / SEATS_PER_PROCESS]
	                .seats[index / SEATS_PER_THREAD % THREADS][index % SEATS_PER_THREAD];
}

/*
 * Counts each key's holders at one moment: a seat that is the same before and
 * after it was filled at it. False if `own` is not among them.
 */
static bool count_holders(const struct seat *own, int holders[KEYS])
{
	uint64_t tags[SEATS];
	bool has_own = false;

	for (int i = 0; i < SEATS; i++)
		tags[i] = seat_at(i)->tag;

	int64_t moment = time_now();

	for (int i = 0; i < SEATS; i++) {
		const struct seat *seat = seat_at(i);

		/* The tag last, so that the other two are known to be this holder's. */
		if (tags[i] && moment < seat->sure_until &&
		    !witness->posts[i / SEATS_PER_PROCESS].is_doomed && seat->tag == tags[i]) {
			holders[tags[i] % KEYS]++;
			has_own |= seat == own;
		}
	}
	return has_own;
}

struct span {
	uint64_t first, last; /* epochs */
};

static int laxest_limit(int key, struct span span)
{
	int limit = 0;

	for (uint64_t epoch = span.first; epoch <= span.last; epoch++)
		if (plan_limit(key, epoch) > limit)
			limit = plan_limit(key, epoch);
	return limit;
}

static bool stays_grouped(int key, struct span span)
{
	for (uint64_t epoch = span.first; epoch <= span.last; epoch++)
		if (!plan_is_grouped(key, epoch))
			return false;
	return true;
}

/*
 * The last of the holders to be granted was granted within the span, since the
 * caller is one of them, and found all the others there. Returns the limit.
 */
static int judge_count(int key, const int holders[KEYS], struct span span)
{
	int limit = laxest_limit(key, span), count = holders[key];

	if (stays_grouped(key, span))
		for (int other = FIRST_GROUPABLE; other < HOT_KEYS; other++)
			if (other != key && stays_grouped(other, span))
				count += holders[other];
	if (count > limit)
		complain("key %d has %d holders (%d with its group) and a limit of %d in epochs "
		         "%" PRIu64 " to %" PRIu64,
		         key, holders[key], count, limit, span.first, span.last);
	if (count == limit)
		witness->sights[count > holders[key] ? SAW_FULL_GROUP : SAW_FULL_KEY]++;
	if (count > PERMITS_IN_AN_ENTRY)
		witness->sights[SAW_BLOCK]++;
	return limit;
}

void witness_grant(struct seat *seat, int key, const struct prior *prior, uint64_t token,
                   int64_t sure_until)
{
	int holders[KEYS] = {0};
	uint64_t latest_token = witness->tokens[key], floor = prior->token;

	if (time_now() < prior->paused_until)
		complain("key %d was granted during a pause", key);

	seat->sure_until = sure_until;
	seat->tag = ++witness->serial * KEYS + (uint64_t)key;
	/* Under a limit of 1 nobody was granted after us, so every token yet seen came before. */
	if (count_holders(seat, holders) &&
	    judge_count(key, holders, (struct span){prior->epoch, witness->epoch_begun}) == 1)
		floor = latest_token;

	if (token && token <= floor)
		complain("key %d had the token %" PRIu64 " after %" PRIu64, key, token, floor);
	raise_to(&witness->tokens[key], token);
	witness->sights[SAW_GRANT]++;
	witness->grants_by_library[own_post->has_other_library]++;
}
