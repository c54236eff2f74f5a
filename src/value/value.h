/* SPDX-License-Identifier: MIT */
/* Reading and writing values, with their conditions. */
#ifndef DOMLOCK_VALUE_H
#define DOMLOCK_VALUE_H

#include "table/cell.h"

int value_set(struct table *table, const char *name, const void *data, size_t length,
              const struct domlock_write *how, uint64_t *out_version);
int value_delete(struct table *table, const char *name, const struct domlock_write *how);

/* out->version is 0 if there is none. `data` has room for the largest. */
int value_get(struct table *table, const char *name, struct value *out, void *data);
int value_get_at(struct table *table, struct shm_entry *entry, struct value *out, void *data);

#endif
