/* SPDX-License-Identifier: MIT */
/* Four greedy workers against simulated sites, on a clock that the test moves. */
#include "core/answers.h"

#include <stdlib.h>

#define HOST "example.com"

enum { WORKERS = 4 };
enum manner { BARE, WITH_RETRY_AFTER, ANNOUNCED };

struct site {
	int64_t count, span_ns;
	bool is_bucket;
	enum manner manner;

	int64_t credit_ns; /* a bucket's tokens, as the time that they took to come */
	int64_t last_ns, used;
	int64_t served, refused;
};

static unsigned serve(struct site *site, int64_t now, char headers[static 64])
{
	int64_t token_ns = site->span_ns / site->count, remaining, reset_ns, retry_ns;
	bool is_served;

	if (site->is_bucket) {
		site->credit_ns += now - site->last_ns;
		site->credit_ns = site->credit_ns < site->span_ns ? site->credit_ns : site->span_ns;
		is_served = site->credit_ns >= token_ns;
		site->credit_ns -= is_served ? token_ns : 0;
		remaining = site->credit_ns / token_ns;
		reset_ns = site->span_ns - site->credit_ns;
		retry_ns = token_ns - site->credit_ns;
	} else {
		site->used = now / site->span_ns == site->last_ns / site->span_ns ? site->used : 0;
		is_served = site->used < site->count;
		site->used += is_served;
		remaining = site->count - site->used;
		retry_ns = reset_ns = site->span_ns - now % site->span_ns;
	}
	site->last_ns = now;
	site->served += is_served;
	site->refused += !is_served;
	*headers = '\0';
	if (site->manner == ANNOUNCED)
		snprintf(headers, 64, "RateLimit: a;r=%d;t=%d", (int)remaining,
		         (int)((reset_ns + SECOND - 1) / SECOND));
	if (site->manner == WITH_RETRY_AFTER && !is_served)
		snprintf(headers, 64, "Retry-After: %d", (int)((retry_ns + SECOND - 1) / SECOND));
	return is_served ? 200 : 429;
}

struct worker {
	int64_t due;
	domlock_permit permit;
	enum { ASKING, SENDING, RECEIVING } stage;
	unsigned status;
	char headers[64];
};

/* Each way takes 2 to 4 ms, so answers overtake each other. */
static void work(domlock *dl, struct site *site, struct worker *worker, unsigned *seed)
{
	int64_t trip_ns = 2 * MS + rand_r(seed) % (2 * MS);

	if (worker->stage == ASKING) {
		struct domlock_result result = ask(dl, REQUEST(SITE(HOST)));

		worker->permit = result.permit;
		worker->stage = result.permit ? SENDING : ASKING;
		worker->due += result.permit         ? trip_ns
		               : result.retry_ns > 0 ? result.retry_ns
		                                     : MS / 2;
	} else if (worker->stage == SENDING) {
		worker->status = serve(site, worker->due, worker->headers);
		worker->stage = RECEIVING;
		worker->due += trip_ns;
	} else {
		answer(dl, worker->permit, worker->status, worker->headers);
		worker->stage = ASKING;
	}
}

struct verdict {
	double used, refused; /* shares of the limit, and of the requests */
};

static struct verdict crawl(struct site site, int settling_spans, int measured_spans)
{
	domlock *dl = OPEN(.rules = "* limit=4");
	int64_t now = 3 * site.span_ns + site.span_ns / 3;
	int64_t start = now + settling_spans * site.span_ns;
	struct worker workers[WORKERS];
	unsigned seed = 1;

	for (int i = 0; i < WORKERS; i++)
		workers[i] = (struct worker){.due = now};
	while (now < start + measured_spans * site.span_ns) {
		struct worker *next = workers;

		for (int i = 1; i < WORKERS; i++)
			next = workers[i].due < next->due ? &workers[i] : next;
		if (now < start)
			site.served = site.refused = 0;
		clock_advance(next->due - now);
		now = next->due;
		work(dl, &site, next, &seed);
	}
	finish(dl);
	assert_ok(domlock_remove(test_table(), 0));

	struct verdict verdict = {(double)site.served / (double)(site.count * measured_spans),
	                          (double)site.refused / (double)(site.served + site.refused)};

	printf("# %d in %d s as %s, manner %d: %.1f%% used, %.2f%% refused\n", (int)site.count,
	       (int)(site.span_ns / SECOND), site.is_bucket ? "a bucket" : "windows", site.manner,
	       100 * verdict.used, 100 * verdict.refused);
	fflush(stdout);
	return verdict;
}

static const int64_t counts[] = {2, 20, 50};

TEST(unannounced_limit_is_found_within_fifteen_seconds)
{
	for (int i = 0; i < 6; i++) {
		struct verdict verdict = crawl((struct site){.count = counts[i / 2],
		                                             .span_ns = SECOND,
		                                             .is_bucket = i % 2},
		                               15, 120);

		ck_assert(verdict.used >= 0.75 && verdict.refused <= 0.03);
	}
}
END_TEST

TEST(stated_waits_cost_little_more)
{
	for (int i = 0; i < 6; i++) {
		struct verdict verdict = crawl((struct site){.count = counts[i / 2],
		                                             .span_ns = SECOND,
		                                             .is_bucket = i % 2,
		                                             .manner = WITH_RETRY_AFTER},
		                               15, 120);

		ck_assert(verdict.used >= 0.6 && verdict.refused <= 0.03);
	}
}
END_TEST

TEST(announced_limit_is_used_and_never_broken)
{
	for (int i = 0; i < 6; i++) {
		struct verdict verdict = crawl((struct site){.count = counts[i / 2],
		                                             .span_ns = SECOND,
		                                             .is_bucket = i % 2,
		                                             .manner = ANNOUNCED},
		                               2, 120);

		ck_assert(verdict.used >= 0.95 && verdict.refused == 0);
	}
}
END_TEST

TEST(limit_by_the_minute_is_found_too)
{
	static const int64_t per_minute[] = {1, 10, 100, 600};

	for (int i = 0; i < 8; i++) {
		struct verdict verdict = crawl((struct site){.count = per_minute[i / 2],
		                                             .span_ns = MINUTE,
		                                             .is_bucket = i % 2},
		                               15, i < 4 ? 600 : 30);

		ck_assert(verdict.used >= 0.7 && verdict.refused <= (i < 2 ? 0.15 : 0.05));
	}
}
END_TEST
