/* SPDX-License-Identifier: MIT */
#ifndef DOMLOCK_CREATE_H
#define DOMLOCK_CREATE_H

#include "table/file.h"

#include <domlock.h>

/* Makes a table at the file's path; under DOMLOCK_NO_TABLE, maps a private one instead. */
int create_table(struct file *file, const struct domlock_options *options,
                 int64_t namespace_offset_ns);

#endif
