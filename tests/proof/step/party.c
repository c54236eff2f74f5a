/* SPDX-License-Identifier: MIT */
#include "proof/step/party.h"

#include "proof/step/view.h"
#include "proof/step/world.h"

#include <string.h>
#include <unistd.h>

struct party *parties;

/* So small that a few other keys recycle every entry. */
static struct domlock_options options = {
	.size = sizeof(options),
	.max_keys = 3,
	.max_members = ROLES + 1,
	.max_leases = LEASES,
	.max_places = ROLES,
	.max_rules = 8,
	.max_values = 4,
};

void parties_init(const char *rules)
{
	parties = world_share(ROLES * sizeof(*parties));
	options.rules = rules;
	options.rules_length = strlen(rules);
}

int join_as(struct party *self, const char *label)
{
	struct domlock_options labelled = options;

	labelled.label = label;
	return domlock_open(NULL, &labelled, &self->dl);
}

int join_with(struct party *self, uint64_t flags, const char *saved_state)
{
	struct domlock_options own = options;

	if (saved_state)
		own = (struct domlock_options){.size = sizeof(own), .saved_state = saved_state};
	own.flags = flags;
	return domlock_open(NULL, &own, &self->dl);
}

int join(struct party *self)
{
	return join_as(self, NULL);
}

int leave(struct party *self)
{
	domlock_close(self->dl);
	*self = (struct party){.child = self->child};
	return 0;
}

static bool has_process(enum role role)
{
	return role == VICTIM || role == DOOMED;
}

/* It is a fork of the tracer, so a verb has the same address here. */
static void obey(int line, void *self)
{
	for (;;) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		verb *what = (verb *)(intptr_t)line_receive(line);

		world_boundary();

		int status = what(self);

		world_boundary();
		line_send(line, status);
	}
}

void party_start(enum role role)
{
	if (has_process(role))
		parties[role].child = child_start(obey, &parties[role]);
}

void party_end(enum role role)
{
	if (parties[role].child.pid)
		child_kill(&parties[role].child);
	else
		domlock_close(parties[role].dl);
	parties[role] = (struct party){0};
}

void party_order(enum role role, verb *what)
{
	line_send(parties[role].child.line, (intptr_t)what);
}

int party_answer(enum role role)
{
	return (int)line_receive(parties[role].child.line);
}

int act(enum role role, verb *what)
{
	if (!has_process(role))
		return what(&parties[role]);
	party_order(role, what);
	return party_answer(role);
}

void parties_settle(void)
{
	pid_t processes[ROLES] = {getpid()};
	size_t count = 1;

	for (enum role role = 0; role < ROLES; role++)
		if (parties[role].child.pid)
			processes[count++] = parties[role].child.pid;
	world_settle(processes, count);
}

void time_pass(int64_t span_ns)
{
	/* Or a keeper that has just been rung would have one round or two, as it is scheduled. */
	parties_settle();
	world_move_clock(span_ns);
	view_wake_keepers();
	parties_settle();
}
