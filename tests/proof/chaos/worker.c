/* SPDX-License-Identifier: MIT */
/* A worker: threads that use permits in every way there is, on one handle. */
#include "core/fixture.h"
#include "proof/chaos/hand.h"
#include "proof/chaos/lessons.h"
#include "proof/chaos/pace.h"
#include "proof/chaos/roles.h"

enum { ANY_OF = 3 };

/* More than the table has accounts. */
enum { LABELS = 400 };

static int pick_between(struct hand *hand, int first, int last)
{
	return first + (int)roll(&hand->dice, (uint32_t)(last - first + 1));
}

static int pick_key(struct hand *hand)
{
	if (plan_is_extended() && one_in(hand, 4))
		return pick_between(hand, FORMAT_1_KEYS,
		                    one_in(hand, 4) ? KEY_TOTAL : KEY_WWW_HOST);
	return (int)roll(&hand->dice, one_in(hand, 2) ? HOT_KEYS : FORMAT_1_KEYS);
}

static struct wish pick_wish(struct hand *hand)
{
	int key = pick_key(hand);

	return key_wish(key, plan_is_extended() && one_in(hand, 2)
	                             ? pick_between(hand, KEY_ADDRESS, KEY_UNLIMITED_ADDRESS)
	                             : NO_KEY);
}

/* All of several come in any order, and may repeat or share a group or a scope. */
static struct order pick_order(struct hand *hand)
{
	struct order order = {.is_all = plan_is_extended() && one_in(hand, 4)};
	int wanted = order.is_all ? pick_between(hand, 2, one_in(hand, 4) ? DOMLOCK_ALL_MAX : 3)
	                          : (one_in(hand, 4) ? ANY_OF : 1);
	struct needs needs = {.count = 0};

	for (; wanted; wanted--) {
		order.wishes[order.count] = pick_wish(hand);
		order.count += needs_add(&needs, &order.wishes[order.count].needs);
	}
	return order;
}

static int64_t pick_timeout(struct hand *hand)
{
	if (!one_in(hand, 4))
		return 0;
	return hand->number && one_in(hand, 3) ? DOMLOCK_FOREVER : roll(&hand->dice, 2 * MS);
}

static void be_sure_until(struct hand *hand, const struct held *held, int64_t until)
{
	held->seat->sure_until = until;
	pace_note_end(hand_stays(hand), held->permit, until);
}

static void renew(struct hand *hand, const struct held *held)
{
	int64_t ttl_ns = 1 + roll(&hand->dice, 300 * US), until = time_now() + ttl_ns;

	/* A renewal may shorten the permit's life. */
	if (until < held->seat->sure_until)
		be_sure_until(hand, held, until);

	int status = domlock_renew(hand->dl, held->permit, ttl_ns);

	judge_loss(status, held->seat->sure_until);
	if (status == 0)
		be_sure_until(hand, held, until);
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
	int64_t now = time_now();
	int key = held->order.wishes[0].needs.keys[0];

	held->seat->tag = 0;
	if (now < held->seat->sure_until)
		pace_note_end(hand_stays(hand), held->permit, now);

	int status = pause_ns ? domlock_release_and_pause(hand->dl, held->permit, pause_ns)
	                      : domlock_release(hand->dl, held->permit);

	/* The pause of a key that has changed groups may find no room. It is still released. */
	if (status != -ENOSPC || !pause_ns || !plan_is_groupable(key))
		judge_loss(status, held->seat->sure_until);
	if (status == 0)
		pace_note_release(hand_stays(hand), held->permit);
	if (status == 0 && pause_ns)
		note_pause(key, now + pause_ns);
	if (one_in(hand, 8) && domlock_release(hand->dl, held->permit) != -ESTALE)
		complain("a permit was released twice");
}

/* Waits only with empty hands, so that workers cannot deadlock each other. */
static void use_permits(struct hand *hand)
{
	const struct order order = pick_order(hand);
	size_t wanted = one_in(hand, 4) ? SEATS_PER_THREAD : 1, count = 1;
	struct held held[SEATS_PER_THREAD];

	for (size_t i = 0; i < SEATS_PER_THREAD; i++)
		held[i].seat = &hand->post->seats[hand->number][i];
	if (!obtain(hand, &order, pick_timeout(hand), held))
		return;
	if (plan_is_extended() && one_in(hand, 8))
		charge(hand, &held->order);
	while (count < wanted && obtain(hand, &held->order, 0, &held[count]))
		count++;

	if (one_in(hand, 16))
		nap(roll(&hand->dice, 200 * US));
	if (held->seat->sure_until != NO_EXPIRY && one_in(hand, 2))
		renew(hand, held);
	if (one_in(hand, 8))
		use_a_value(hand->dl, &hand->dice, held->permit);
	if (plan_is_extended() && one_in(hand, 64))
		report_an_answer(hand, held);
	while (count)
		give_back(hand, &held[--count]);
}

static void pause_a_key(struct hand *hand)
{
	int key = pick_key(hand);
	int64_t pause_ns = 1 + roll(&hand->dice, MS), until = time_now() + pause_ns;

	/* Rules for this host come and go. */
	if (EXPECT(domlock_pause(hand->dl, key_target(key), pause_ns), -ENOSPC,
	           key == KEY_WWW_HOST ? -EINVAL : 0) == 0)
		note_pause(key, until);
	if (plan_is_groupable(key) && one_in(hand, 2))
		EXPECT(domlock_resume(hand->dl, key_target(key)), 0);
}

/* Mostly the latter, or lessons would keep the keys from ever reaching their limits. */
static void learn_or_forget(struct hand *hand)
{
	if (one_in(hand, 128))
		learn_a_hosts_delay(hand);
	else
		EXPECT(forget_key(hand->dl, pick_key(hand)), 0);
}

/* A member's look ends the permits that it finds lost. */
static void peek_at_a_key(struct hand *hand)
{
	const struct wish wish = pick_wish(hand);

	EXPECT(domlock_peek(hand->dl, &wish.target, NULL), -EAGAIN);
}

static void step(struct hand *hand)
{
	if (one_in(hand, 64))
		pause_a_key(hand);
	else if (one_in(hand, 64))
		peek_at_a_key(hand);
	else if (plan_is_extended() && one_in(hand, 16))
		learn_or_forget(hand);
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

/* In an extended run, an operator may have this worker's slot, and be stopped. */
static domlock *join(struct hand *hand)
{
	if (!plan_is_extended())
		return child_open("worker");

	const struct domlock_options options = {
		.size = sizeof(options),
		.label = numbered(WORKER_LABEL "%d", pick_between(hand, 1, LABELS)),
		.priority = roll(&hand->dice, DOMLOCK_PRIORITY_HIGH + 1),
		.slot_timeout_ns = 2 * MS,
	};
	domlock *dl;

	while (EXPECT(domlock_open(NULL, &options, &dl), -ETIMEDOUT))
		hand->post->steps[hand->number]++;
	return dl;
}

static void use_a_handle(struct hand hands[THREADS])
{
	domlock *dl = hands->dl = join(hands);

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
