/* SPDX-License-Identifier: MIT */
#include "proof/chaos/hand.h"

#include "proof/chaos/ledger.h"
#include "proof/chaos/mixed.h"
#include "proof/chaos/pace.h"
#include "proof/chaos/seats.h"
#include "support/child.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>

#define REFUSALS -EAGAIN, -ETIMEDOUT, -ECANCELED, -ENOSPC

/* Results without a ticket go to whoever asks next, so only one thread uses those. */
enum { POLLING_THREAD = 1 };

/* A request, and the arrays that it points to. */
struct form {
	struct domlock_request request;
	struct domlock_target targets[DOMLOCK_ALL_MAX];
	const char *addresses[DOMLOCK_ALL_MAX];
};

static void form_fill(struct form *form, const struct order *order)
{
	form->request = (struct domlock_request){.size = sizeof(form->request),
	                                         .targets = form->targets,
	                                         .count = order->count,
	                                         .flags = order->is_all ? DOMLOCK_ALL : 0};
	for (size_t i = 0; i < order->count; i++) {
		form->targets[i] = order->wishes[i].target;
		if ((form->addresses[i] = order->wishes[i].address))
			form->request.addresses = form->addresses;
	}
}

/* What a grant of that target needs. With all of them, any gives the same. */
static struct needs needs_of(const struct order *order, size_t target)
{
	struct needs needs = order->wishes[order->is_all ? 0 : target].needs;

	for (size_t i = 1; order->is_all && i < order->count; i++)
		REQUIRE(needs_add(&needs, &order->wishes[i].needs));
	return needs;
}

static void pick_terms(struct hand *hand, struct domlock_request *request)
{
	request->ttl_ns = one_in(hand, 4) ? 1 + roll(&hand->dice, 300 * US) : 0;
	request->flags |= one_in(hand, 2) ? DOMLOCK_TOKEN : 0;
	if (one_in(hand, 4) && !mixed_has_first_release()) {
		request->priority = roll(&hand->dice, DOMLOCK_PRIORITY_HIGH + 1);
		request->flags |= one_in(hand, 2) ? DOMLOCK_WAIT_FOR_ROOM : 0;
	}
	if (plan_is_extended() && one_in(hand, 4))
		request->cost = 1 + roll(&hand->dice, COST_MOST);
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
	if (request->count == 1 && !request->ttl_ns && !request->flags && !request->priority &&
	    !request->cost && !request->addresses)
		return domlock_acquire_target(hand->dl, request->targets, request->timeout_ns,
		                              &out->permit);
	return domlock_acquire_any(hand->dl, request, out);
}

static void count_grant(const struct hand *hand, const struct order *order,
                        const struct domlock_result *result)
{
	const struct needs *needs = &order->wishes[result->index].needs;

	witness->sights[SAW_GRANT]++;
	witness->grants_by_library[hand->post->has_other_library]++;
	if (order->is_all)
		witness->sights[result->waited_ns ? SAW_ALL_AFTER_A_WAIT : SAW_ALL]++;
	else if (order->count > 1 && needs->count > 1)
		witness->sights[SAW_ANY_WITH_SCOPES]++;
}

bool obtain(struct hand *hand, const struct order *order, int64_t timeout_ns, struct held *held)
{
	struct domlock_result result = {.size = sizeof(result)};
	struct prior priors[DOMLOCK_ALL_MAX];
	struct form form;
	struct domlock_request *request = &form.request;

	form_fill(&form, order);
	request->timeout_ns = timeout_ns;
	pick_terms(hand, request);
	for (size_t i = 0; i < (order->is_all ? 1 : order->count); i++) {
		struct needs needs = needs_of(order, i);

		priors[i] = seats_prior(&needs);
	}

	int64_t start = time_now();

	if (EXPECT(ask_somehow(hand, request, &result), REFUSALS))
		return false;

	int64_t end = time_now();

	if (result.index >= order->count || !result.permit ||
	    !result.token != !(request->flags & DOMLOCK_TOKEN))
		complain("a grant lacks its target, its permit or its token");

	const struct prior *prior = &priors[order->is_all ? 0 : result.index];
	int64_t sure_until = request->ttl_ns ? start + request->ttl_ns : NO_EXPIRY;

	held->permit = result.permit;
	held->order =
		order->is_all ? *order : (struct order){{order->wishes[result.index]}, 1, false};
	seats_note_grant(held->seat, prior, result.token, sure_until);
	pace_note_grant(hand_stays(hand), &prior->needs,
	                &(struct paced_grant){result.permit, prior->epoch, start, end, sure_until});
	ledger_note(&hand->post->ledgers[hand->number], &prior->needs,
	            &(struct spending){prior->epoch, start, end,
	                               request->cost ? (int)request->cost : 1, true});
	count_grant(hand, order, &result);
	return true;
}

void judge_loss(int status, int64_t sure_until)
{
	int64_t early_ns = sure_until - time_now();

	if (EXPECT(status, -ESTALE) && early_ns > 0)
		complain("a live holder lost its permit %lld ns early", (long long)early_ns);
}

void charge(struct hand *hand, const struct order *order)
{
	struct needs needs = needs_of(order, 0);
	struct form form;

	form_fill(&form, order);

	struct spending spending = {.epoch = witness->epoch_loaded,
	                            .start = time_now(),
	                            .cost = 1 + (int)roll(&hand->dice, COST_MOST)};

	if (EXPECT(NEW_CALL(domlock_charge)(hand->dl, &form.request, (uint64_t)spending.cost),
	           -ENOSPC))
		return;
	spending.end = time_now();
	ledger_note(&hand->post->ledgers[hand->number], &needs, &spending);
}
