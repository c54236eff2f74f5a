/* SPDX-License-Identifier: MIT */
/* Requests as an event loop makes them. A site is an index into settings.names. */
#ifndef BENCH_REQUESTS_H
#define BENCH_REQUESTS_H

#include <domlock.h>
#include <stdbool.h>

/* The result has the site as its user_data. */
domlock_ticket request_site(size_t site, int64_t timeout_ns);

/* Collects a result of any status, if there is one. */
bool result_collect(struct domlock_result *out);

/* Collects a result, which must be a grant. False if none came within about timeout_ns. */
bool grant_await(int64_t timeout_ns, struct domlock_result *out);

#endif
