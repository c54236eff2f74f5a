/* SPDX-License-Identifier: MIT */
#include "proof/step/verbs.h"

#include "proof/step/ledger.h"
#include "proof/step/world.h"

#include <errno.h>
#include <string.h>

enum { VALUE_BYTES = 24 };

int take(struct party *self)
{
	int status = domlock_acquire(self->dl, KEY, 0, &self->permits[self->count]);

	self->count += status == 0;
	return status;
}

static int note_result(struct party *self, int status)
{
	if (status == 0) {
		self->permits[self->count++] = self->result.permit;
		self->token = self->result.token;
		ledger_note(BY_GRANT, self->asked_at);
	}
	return status;
}

static struct domlock_request begin_request(struct party *self, uint64_t flags,
                                            struct request_room *room)
{
	struct domlock_request request = demand_request(self == &parties[RIVAL], room);

	request.flags |= flags;
	self->asked_at = world_now();
	return request;
}

int ask_on_terms(struct party *self, uint64_t flags, int64_t ttl_ns)
{
	struct request_room room;
	struct domlock_request request = begin_request(self, flags, &room);

	request.ttl_ns = ttl_ns;
	self->result.size = sizeof(self->result);
	return note_result(self, domlock_acquire_any(self->dl, &request, &self->result));
}

int ask(struct party *self)
{
	return ask_on_terms(self, 0, 0);
}

int take_with_token(struct party *self)
{
	return ask_on_terms(self, DOMLOCK_TOKEN, 0);
}

int take_with_ttl(struct party *self)
{
	return ask_on_terms(self, 0, TTL);
}

int give_back(struct party *self)
{
	return domlock_release(self->dl, self->permits[--self->count]);
}

int give_back_too_late(struct party *self)
{
	return give_back(self) == -ESTALE ? 0 : -EPROTO;
}

int renew(struct party *self)
{
	return domlock_renew(self->dl, self->permits[0], 2 * TTL);
}

int give_back_and_pause(struct party *self)
{
	return domlock_release_and_pause(self->dl, self->permits[--self->count], LONG_TIME);
}

int use_once(struct party *self)
{
	int status = ask(self);

	return status ? status : give_back(self);
}

int charge(struct party *self)
{
	struct request_room room;
	const struct domlock_request request = begin_request(self, 0, &room);
	int status = domlock_charge(self->dl, &request, demand.cost);

	if (status == 0)
		ledger_note(BY_CHARGE, self->asked_at);
	return status;
}

static int hold_alone(struct party *self, size_t number)
{
	const struct domlock_request request = {.size = sizeof(request),
	                                        .targets = number ? &second_key : &key,
	                                        .count = 1,
	                                        .flags = DOMLOCK_TOKEN};
	struct domlock_result result = {.size = sizeof(result)};

	if (domlock_acquire_any(self->dl, &request, &result) == 0) {
		self->alone[number] = result.permit;
		self->token = result.token;
	}
	return result.status;
}

static int free_alone(struct party *self, size_t number)
{
	domlock_permit permit = self->alone[number];

	self->alone[number] = 0;
	return permit ? domlock_release(self->dl, permit) : 0;
}

int hold_key(struct party *self)
{
	return hold_alone(self, 0);
}

int hold_second_key(struct party *self)
{
	return hold_alone(self, 1);
}

int free_key(struct party *self)
{
	return free_alone(self, 0);
}

int free_second_key(struct party *self)
{
	return free_alone(self, 1);
}

int free_those_held_alone(struct party *self)
{
	int status = free_key(self);

	return status ? status : free_second_key(self);
}

static int submit(struct party *self, uint64_t flags)
{
	struct request_room room;
	struct domlock_request request = begin_request(self, DOMLOCK_BY_TICKET | flags, &room);

	request.timeout_ns = PATIENCE;
	return domlock_submit(self->dl, &request, &self->ticket);
}

int stand_in_line(struct party *self)
{
	return submit(self, 0);
}

int wait_for_room(struct party *self)
{
	return submit(self, DOMLOCK_WAIT_FOR_ROOM);
}

int take_every_lease(struct party *self)
{
	const struct domlock_target many = {MANY, strlen(MANY), DOMLOCK_RAW};
	int status = 0;

	for (int i = 0; i < LEASES && !status; i++)
		status = domlock_acquire_target(self->dl, &many, 0, &self->permits[i]);
	return status;
}

static void collect(struct party *self)
{
	self->result.size = sizeof(self->result);
	if (self->ticket && note_result(self, domlock_wait(self->dl, self->ticket, 0,
	                                                   &self->result)) != -EINPROGRESS)
		self->ticket = 0;
}

int cancel(struct party *self)
{
	int status = domlock_cancel(self->dl, self->ticket);

	collect(self);
	return status;
}

int count_held(struct party *self)
{
	int held = 0;

	collect(self);
	for (int i = 0; i < self->count; i++)
		held += domlock_holds(self->dl, self->permits[i], NULL) == 0;
	return held;
}

int give_up_all(struct party *self)
{
	int status = self->second_ticket ? domlock_cancel(self->dl, self->second_ticket) : 0;

	if (!status && self->ticket)
		status = cancel(self);
	while (!status && self->count) {
		int held = domlock_holds(self->dl, self->permits[self->count - 1], NULL);

		status = give_back(self) == held ? 0 : -ESTALE;
	}
	return status;
}

int pause_key(struct party *self)
{
	return domlock_pause(self->dl, &key, LONG_TIME);
}

int pause_another_key(struct party *self)
{
	return domlock_pause(self->dl, &another_key, 1);
}

int resume_key(struct party *self)
{
	return domlock_resume(self->dl, &key);
}

int pause_every_site(struct party *self)
{
	return domlock_pause(self->dl, &every_site, TTL);
}

int resume_every_site(struct party *self)
{
	return domlock_resume(self->dl, &every_site);
}

int learn_delay(struct party *self)
{
	return domlock_learn_delay(self->dl, &key, DELAY, LONG_TIME);
}

int revoke_key(struct party *self)
{
	return domlock_revoke(self->dl, &key, NULL);
}

int leave_group(struct party *self)
{
	return domlock_rules_remove(self->dl, KEY);
}

int sweep(struct party *self)
{
	return domlock_sweep(self->dl, NULL);
}

int watch(struct party *self)
{
	return domlock_watch(self->dl, DOMLOCK_EVENT_ALL);
}

int write_value_as(struct party *self, uint64_t flags, domlock_permit fence)
{
	const struct domlock_write how = {sizeof(how), flags, self->version, fence};
	char data[VALUE_BYTES];

	memset(data, 'a' + (int)(self - parties), sizeof(data));
	return domlock_value_set(self->dl, VALUE, data, sizeof(data), &how, &self->version);
}

int write_value(struct party *self)
{
	return write_value_as(self, 0, 0);
}

int write_ephemeral(struct party *self)
{
	return write_value_as(self, DOMLOCK_EPHEMERAL, 0);
}

int delete_value(struct party *self)
{
	return domlock_value_delete(self->dl, VALUE, NULL);
}

int read_value(struct party *self)
{
	char data[VALUE_BYTES];
	size_t length = sizeof(data);
	int status = domlock_value_get(self->dl, VALUE, data, &length, &self->version);

	if (status == -ENOENT)
		self->version = 0;
	if (status)
		return status == -ENOENT ? 0 : status;
	return length == sizeof(data) && memcmp(data, data + 1, length - 1) == 0 ? 0 : -EBADMSG;
}
