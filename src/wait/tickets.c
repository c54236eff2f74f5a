/* SPDX-License-Identifier: MIT */
#include "wait/tickets.h"

#include <stdlib.h>

/* A ticket: generation << 32 | index + 1. */
enum { TICKET_INDEX_BITS = 32, TICKETS_LEAST = 16, TICKETS_MAX = 1 << 24 };

static bool grow(struct tickets *tickets)
{
	uint32_t count = tickets->count ? 2 * tickets->count : TICKETS_LEAST;
	struct ticket *all =
		count <= TICKETS_MAX ? realloc(tickets->all, count * sizeof(*all)) : NULL;

	if (!all)
		return false;
	for (uint32_t i = tickets->count; i < count; i++)
		all[i] = (struct ticket){.next_unused = i + 1};
	tickets->all = all;
	tickets->count = count;
	return true;
}

int tickets_issue(struct tickets *tickets, struct request *request)
{
	if (tickets->first_unused == tickets->count && !grow(tickets))
		return error_plain(-ENOMEM);

	uint32_t index = tickets->first_unused;
	struct ticket *ticket = &tickets->all[index];

	tickets->first_unused = ticket->next_unused;
	ticket->request = request;
	request->result.ticket = (uint64_t)++ticket->generation << TICKET_INDEX_BITS | (index + 1);
	return 0;
}

void tickets_retire(struct tickets *tickets, const struct request *request)
{
	uint32_t index = (uint32_t)request->result.ticket - 1;

	tickets->all[index].request = NULL;
	tickets->all[index].next_unused = tickets->first_unused;
	tickets->first_unused = index;
}

struct request *tickets_find(const struct tickets *tickets, domlock_ticket ticket)
{
	uint32_t index = (uint32_t)ticket - 1;
	struct request *request = index < tickets->count ? tickets->all[index].request : NULL;

	return request && request->result.ticket == ticket ? request : NULL;
}

struct request *tickets_next(const struct tickets *tickets, uint32_t *cursor)
{
	while (*cursor < tickets->count) {
		struct request *request = tickets->all[(*cursor)++].request;

		if (request)
			return request;
	}
	return NULL;
}

void tickets_clear(struct tickets *tickets)
{
	free(tickets->all);
	*tickets = (struct tickets){0};
}
