/* SPDX-License-Identifier: MIT */
/* Getting back the records of members that are gone. Their permits do not wait for this. */
#ifndef DOMLOCK_SWEEP_H
#define DOMLOCK_SWEEP_H

#include "table/pool.h"

/* Adds what it cleared to *swept, which may be NULL. */
int sweep(struct table *table, struct domlock_swept *swept);

/* Just the part that ends the leases of the dead and the late. */
int sweep_leases(struct table *table, struct domlock_swept *swept);

#endif
