/* SPDX-License-Identifier: MIT */
/* The record of a key's latest incident. It is only for people to read. */
#ifndef DOMLOCK_INCIDENT_H
#define DOMLOCK_INCIDENT_H

#include "permit/lessons.h"

struct incident {
	int64_t time; /* 0 if there was none */
	unsigned status;
};

enum { INCIDENT_STATUS_MOST = (1 << 10) - 1 };

struct incident incident_of_word(uint64_t value);
uint64_t word_of_incident(struct incident incident);

/* `account` is the culprit's, from account_of(). It gives way to a rival's incident. */
void incident_write(const struct table *table, const struct entry_ref *ref, shm_word *annex,
                    int64_t now, unsigned status, uint32_t pid, uint32_t account);

/* 0 if there was none. */
int64_t incident_time(const shm_word *annex);

/* False if there was none. */
bool incident_read(const struct table *table, const shm_word *annex, struct domlock_incident *out);

#endif
