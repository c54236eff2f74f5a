/* SPDX-License-Identifier: MIT */
#include "permit/incident.h"

#include "table/account.h"

enum {
	INCIDENT_BITS = 22,

	PID_BITS = 22,
	GENERATION_BITS = 12,
	ACCOUNT_BITS = 13,
	CULPRIT_BITS = ACCOUNT_BITS + GENERATION_BITS + PID_BITS,
};
static_assert(ACCOUNTS_MAX < 1 << ACCOUNT_BITS, "a culprit can have any account, or none");

struct incident incident_of_word(uint64_t value)
{
	return (struct incident){lesson_time(value, INCIDENT_BITS),
	                         lesson_fields(value, INCIDENT_BITS) & INCIDENT_STATUS_MOST};
}

uint64_t word_of_incident(struct incident incident)
{
	return word_of_lesson(incident.time, INCIDENT_BITS, incident.status);
}

/* The low bits of an incident's time, by which a culprit is known to be that incident's. */
static uint64_t culprit_of(uint64_t incident, uint64_t fields)
{
	return word_make(TAG_LESSON, incident >> INCIDENT_BITS << CULPRIT_BITS | fields);
}

/* Dying between the two swaps leaves an incident with no culprit. */
void incident_write(const struct table *table, const struct entry_ref *ref, shm_word *annex,
                    int64_t now, unsigned status, uint32_t pid, uint32_t account)
{
	uint64_t seen = atomic_load(&annex[ANNEX_INCIDENT]);
	uint64_t seen_culprit = atomic_load(&annex[ANNEX_CULPRIT]);
	uint64_t incident = word_of_incident((struct incident){now, status}), fields = account;
	uint64_t generation = account < accounts_count(table)
	                              ? atomic_load(&account_at(table, account)->generation)
	                              : 0;

	fields = fields << GENERATION_BITS | (generation & BITS(GENERATION_BITS));
	fields = fields << PID_BITS | (pid & BITS(PID_BITS));
	if (entry_has_same_name(ref) && lesson_time(seen, INCIDENT_BITS) <= now &&
	    shm_swap(&annex[ANNEX_INCIDENT], seen, incident))
		shm_swap(&annex[ANNEX_CULPRIT], seen_culprit, culprit_of(incident, fields));
}

int64_t incident_time(const shm_word *annex)
{
	return lesson_time(atomic_load(&annex[ANNEX_INCIDENT]), INCIDENT_BITS);
}

static void name_culprit(const struct table *table, uint64_t fields, struct domlock_incident *out)
{
	uint32_t index = (uint32_t)(fields >> (GENERATION_BITS + PID_BITS));
	struct account account;

	out->pid = fields & BITS(PID_BITS);
	if (index < accounts_count(table) && account_read(table, index, &account) &&
	    !((account.generation ^ fields >> PID_BITS) & BITS(GENERATION_BITS)))
		memcpy(out->label, account.label, sizeof(out->label));
}

bool incident_read(const struct table *table, const shm_word *annex, struct domlock_incident *out)
{
	uint64_t incident = atomic_load(&annex[ANNEX_INCIDENT]);
	uint64_t culprit = atomic_load(&annex[ANNEX_CULPRIT]);
	int64_t time = lesson_time(incident, INCIDENT_BITS);

	if (!time)
		return false;
	*out = (struct domlock_incident){
		.unix_ns = clock_read(CLOCK_REALTIME) - (table_now(table) - time),
		.status = incident_of_word(incident).status,
	};
	if (culprit == culprit_of(incident, culprit & BITS(CULPRIT_BITS)))
		name_culprit(table, culprit & BITS(CULPRIT_BITS), out);
	return true;
}
