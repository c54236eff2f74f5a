/* SPDX-License-Identifier: MIT */
#include "proof/chaos/mixed.h"

#include "proof/chaos/roles.h"
#include "support/child.h"

#include <check.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
	const char *other_library;
	uint64_t seed;
	int witness_fd;
} run;

/* The file that this process's calls really go to. */
static const char *library_in_use(void)
{
	Dl_info found;

	REQUIRE(dladdr(domlock_version(), &found));
	return found.dli_fname;
}

void mixed_init(const char *other_library, uint64_t seed, int witness_fd)
{
	run.other_library = other_library;
	run.seed = seed;
	run.witness_fd = witness_fd;
}

bool mixed_is_on(void)
{
	return run.other_library;
}

bool mixed_has_first_release(void)
{
	return strcmp(domlock_version(), "1.0.0") == 0;
}

any_call *mixed_find_call(const char *name)
{
	any_call *call;

	REQUIRE((*(void **)&call = dlsym(RTLD_DEFAULT, name)));
	return call;
}

void mixed_run_role(int index, uint32_t stream)
{
	char orders[64];

	snprintf(orders, sizeof(orders), "%" PRIu64 " %d %d %" PRIu32, run.seed, run.witness_fd,
	         index, stream);
	REQUIRE(setenv("LD_PRELOAD", run.other_library, 1) == 0);
	execl(MIXED_MEMBER, MIXED_MEMBER, orders, NULL);
	child_fail(__FILE__, __LINE__, "executing " MIXED_MEMBER);
}

void mixed_resume(const char *orders)
{
	char *rest;
	const char *wanted = getenv("LD_PRELOAD");

	/* The loader only warns of a library that it cannot preload. */
	REQUIRE(wanted && strcmp(library_in_use(), wanted) == 0);
	plan_init(strtoull(orders, &rest, 10), false);
	witness_attach((int)strtol(rest, &rest, 10));

	int index = (int)strtol(rest, &rest, 10);

	witness->posts[index].has_other_library = true;
	run_role(index, (uint32_t)strtoul(rest, NULL, 10));
}

void mixed_report(void)
{
	uint64_t own = witness->grants_by_library[false], others = witness->grants_by_library[true];

	printf("# %12" PRIu64 " grants by %s\n", own, library_in_use());
	printf("# %12" PRIu64 " grants by %s\n", others, run.other_library);
	ck_assert_msg(own && others, "one library made no grant");
}
