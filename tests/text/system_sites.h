/* SPDX-License-Identifier: MIT */
#ifndef TESTS_SYSTEM_SITES_H
#define TESTS_SYSTEM_SITES_H

#include "keys/sites.h"

/* On the system's suffix list, with the smallest cache. Made once, and never freed. */
struct sites *system_sites(bool exact_host);

#endif
