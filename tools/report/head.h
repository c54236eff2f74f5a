/* SPDX-License-Identifier: MIT */
/* Finds the site's answer in what `curl -D -` writes. It is for the library to read its fields. */
#ifndef TOOLS_HEAD_H
#define TOOLS_HEAD_H

#include "text/span.h"

struct head {
	unsigned status;  /* 0: no answer came */
	struct span text; /* from the status line to the empty line, or to the end of the input */
};

/*
 * The last head of `input`, which is only the start of a longer one unless `is_whole`.
 * -EINVAL: it does not start with a head. -EMSGSIZE: a head is over DOMLOCK_HEADERS_MAX.
 */
int head_find_last(struct span input, bool is_whole, struct head *out);

#endif
