/* SPDX-License-Identifier: MIT */
/* A worker: threads that ask for permits in every way there is, on one handle. */
#include "core/fixture.h"
#include "proof/chaos/roles.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>

#define US (MS / 1000)
#define REFUSALS -EAGAIN, -ETIMEDOUT, -ECANCELED, -ENOSPC

/* Results without a ticket go to whoever asks next, so only one thread uses those. */
enum { TARGETS_MAX = 3, POLLING_THREAD = 1 };

struct hand {
	domlock *dl;
	struct post *post;
	int number;
	struct dice dice;
	pthread_t thread;
	_Atomic bool must_stop;
};

struct held {
	domlock_permit permit;
	struct seat *seat;
	int key;
};

static bool one_in(struct hand *hand, uint32_t sides)
{
	return roll(&hand->dice, sides) == 0;
}

static int pick_key(struct hand *hand)
{
	return (int)roll(&hand->dice, one_in(hand, 2) ? HOT_KEYS : KEYS);
}

static int64_t pick_timeout(struct hand *hand)
{
	if (!one_in(hand, 4))
		return 0;
	return hand->number && one_in(hand, 3) ? DOMLOCK_FOREVER : roll(&hand->dice, 2 * MS);
}

static int ask_by_ticket(struct hand *hand, struct domlock_request request,
                         struct domlock_result *out)
{
	domlock_ticket ticket;

	request.flags |= DOMLOCK_BY_TICKET;

	int status = domlock_submit(hand->dl, &request, &ticket);

	if (status)
		return status;
	if (one_in(hand, 2))
		return domlock_wait(hand->dl, ticket, DOMLOCK_FOREVER, out);
	/* The cancel comes before the grant, after it, or races with it. */
	if (one_in(hand, 2))
		sched_yield();
	EXPECT(domlock_cancel(hand->dl, ticket), 0);
	status = domlock_wait(hand->dl, ticket, 0, out);
	if (status != -ECANCELED || out->permit)
		complain("a cancelled request gave %d", status);
	witness->sights[SAW_CANCEL]++;
	return status;
}

static int ask_by_descriptor(struct hand *hand, const struct domlock_request *request,
                             struct domlock_result *out)
{
	domlock_ticket ticket;
	int status = domlock_submit(hand->dl, request, &ticket);

	if (status)
		return status;
	REQUIRE(poll(&(struct pollfd){domlock_fd(hand->dl), POLLIN, 0}, 1, -1) == 1);
	EXPECT(domlock_next_result(hand->dl, out), 0);
	if (out->ticket != ticket)
		complain("a result came for the wrong ticket");
	return out->status;
}

static int ask_somehow(struct hand *hand, const struct domlock_request *request,
                       struct domlock_result *out)
{
	if (one_in(hand, 4))
		return ask_by_ticket(hand, *request, out);
	if (hand->number == POLLING_THREAD && one_in(hand, 2))
		return ask_by_descriptor(hand, request, out);
	if (request->count == 1 && !request->ttl_ns && !request->flags && !request->priority)
		return domlock_acquire_target(hand->dl, request->targets, request->timeout_ns,
		                              &out->permit);
	return domlock_acquire_any(hand->dl, request, out);
}

/* Asks for any one of the keys, and shows the witness what it gets. */
static bool obtain(struct hand *hand, const int *keys, size_t count, int64_t timeout_ns,
                   struct held *held)
{
	struct domlock_target targets[TARGETS_MAX];
	struct prior priors[TARGETS_MAX];
	struct domlock_result result = {.size = sizeof(result)};
	struct domlock_request request = {
		.size = sizeof(request),
		.targets = targets,
		.count = count,
		.timeout_ns = timeout_ns,
		.ttl_ns = one_in(hand, 4) ? 1 + roll(&hand->dice, 300 * US) : 0,
		.flags = one_in(hand, 2) ? DOMLOCK_TOKEN : 0,
	};

	/* In a mixed storm this may be the first release, which knows neither. */
	if (one_in(hand, 4) && strcmp(domlock_version(), "1.0.0") != 0) {
		request.priority = roll(&hand->dice, DOMLOCK_PRIORITY_HIGH + 1);
		request.flags |= one_in(hand, 2) ? DOMLOCK_WAIT_FOR_ROOM : 0;
	}
	for (size_t i = 0; i < count; i++) {
		targets[i] = *plan_target(keys[i]);
		priors[i] = witness_prior(keys[i]);
	}

	int64_t sure_until = request.ttl_ns ? time_now() + request.ttl_ns : NO_EXPIRY;

	if (EXPECT(ask_somehow(hand, &request, &result), REFUSALS))
		return false;
	if (result.index >= count || !result.permit ||
	    !result.token != !(request.flags & DOMLOCK_TOKEN))
		complain("a grant lacks its target, its permit or its token");
	held->permit = result.permit;
	held->key = keys[result.index];
	witness_grant(held->seat, held->key, &priors[result.index], result.token, sure_until);
	return true;
}

/* G3. */
static void judge_loss(int status, int64_t sure_until)
{
	int64_t early_ns = sure_until - time_now();

	if (EXPECT(status, -ESTALE) && early_ns > 0)
		complain("a live holder lost its permit %lld ns early", (long long)early_ns);
}

static void renew(struct hand *hand, const struct held *held)
{
	int64_t ttl_ns = 1 + roll(&hand->dice, 300 * US), until = time_now() + ttl_ns;

	/* A renewal may shorten the permit's life. */
	if (until < held->seat->sure_until)
		held->seat->sure_until = until;

	int status = domlock_renew(hand->dl, held->permit, ttl_ns);

	judge_loss(status, held->seat->sure_until);
	if (status == 0)
		held->seat->sure_until = until;
}

/* A pause stays with the group when a key leaves that, so those keys' are not judged. */
static void note_pause(int key, int64_t until)
{
	if (!plan_is_groupable(key))
		raise_to(&witness->paused_until[key], (uint64_t)until);
}

static void give_back(struct hand *hand, const struct held *held)
{
	int64_t pause_ns = one_in(hand, 64) ? roll(&hand->dice, MS) : 0;
	int64_t paused_until = time_now() + pause_ns;

	held->seat->tag = 0;

	int status = pause_ns ? domlock_release_and_pause(hand->dl, held->permit, pause_ns)
	                      : domlock_release(hand->dl, held->permit);

	judge_loss(status, held->seat->sure_until);
	if (status == 0 && pause_ns)
		note_pause(held->key, paused_until);
	if (one_in(hand, 8) && domlock_release(hand->dl, held->permit) != -ESTALE)
		complain("a permit was released twice");
}

/* Waits only with empty hands, so that workers cannot deadlock each other. */
static void use_permits(struct hand *hand)
{
	const int keys[TARGETS_MAX] = {pick_key(hand), pick_key(hand), pick_key(hand)};
	size_t wanted = one_in(hand, 4) ? SEATS_PER_THREAD : 1, count = 1;
	struct held held[SEATS_PER_THREAD];

	for (size_t i = 0; i < SEATS_PER_THREAD; i++)
		held[i].seat = &hand->post->seats[hand->number][i];
	if (!obtain(hand, keys, one_in(hand, 4) ? TARGETS_MAX : 1, pick_timeout(hand), held))
		return;
	while (count < wanted && obtain(hand, &held->key, 1, 0, &held[count]))
		count++;

	if (one_in(hand, 16))
		nap(roll(&hand->dice, 200 * US));
	if (held->seat->sure_until != NO_EXPIRY && one_in(hand, 2))
		renew(hand, held);
	if (one_in(hand, 8))
		use_a_value(hand->dl, &hand->dice, held->permit);
	while (count)
		give_back(hand, &held[--count]);
}

static void pause_a_key(struct hand *hand)
{
	int key = pick_key(hand);
	int64_t pause_ns = 1 + roll(&hand->dice, MS), until = time_now() + pause_ns;

	if (EXPECT(domlock_pause(hand->dl, plan_target(key), pause_ns), -ENOSPC) == 0)
		note_pause(key, until);
	if (plan_is_groupable(key) && one_in(hand, 2))
		EXPECT(domlock_resume(hand->dl, plan_target(key)), 0);
}

static void step(struct hand *hand)
{
	if (one_in(hand, 64))
		pause_a_key(hand);
	else if (one_in(hand, 8))
		use_a_value(hand->dl, &hand->dice, 0);
	else
		use_permits(hand);
	hand->post->steps[hand->number]++;
}

static void *keep_stepping(void *argument)
{
	struct hand *hand = argument;

	while (!hand->must_stop)
		step(hand);
	return NULL;
}

static void use_a_handle(struct hand hands[THREADS])
{
	domlock *dl = hands->dl = child_open("worker");

	for (int i = 1; i < THREADS; i++) {
		hands[i].dl = dl;
		hands[i].must_stop = false;
		REQUIRE(pthread_create(&hands[i].thread, NULL, keep_stepping, &hands[i]) == 0);
	}
	/* Shutting down would rescue a thread that hangs, so it waits for the roll call's end. */
	do
		step(hands);
	while (!one_in(hands, 256) || witness->is_roll_call);

	for (int i = 1; i < THREADS; i++)
		hands[i].must_stop = true;
	EXPECT(domlock_shutdown(dl), 0);
	for (int i = 1; i < THREADS; i++)
		pthread_join(hands[i].thread, NULL);
	domlock_close(dl);
}

void run_worker(struct post *post, struct dice dice)
{
	struct hand hands[THREADS];

	for (int i = 0; i < THREADS; i++)
		hands[i] = (struct hand){
			.post = post, .number = i, .dice = dice_make(roll(&dice, UINT32_MAX))};
	for (;;)
		use_a_handle(hands);
}
