/* SPDX-License-Identifier: MIT */
/* Adding to quotas after the grant, once the real cost of the work is known. */
#ifndef DOMLOCK_CHARGE_H
#define DOMLOCK_CHARGE_H

#include "permit/key.h"
#include "permit/limiter.h"

/* Charges each quota of the keys' bundle. One that fails does not spare the others. */
int charge_keys(struct limiter *limiter, const struct key *keys, size_t count, uint32_t cost);

#endif
