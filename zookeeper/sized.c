/* SPDX-License-Identifier: MIT */
#include "sized.h"

#include "cause.h"

#include <errno.h>

/* A larger size is one that was never set. */
enum { LARGEST = 4096 };

static size_t stated_size(const void *theirs)
{
	return *(const size_t *)theirs;
}

int sized_check(const void *theirs)
{
	if (!theirs || stated_size(theirs) < sizeof(size_t) || stated_size(theirs) > LARGEST)
		return cause_set(-EINVAL, "a struct is NULL, or its size is not set to its sizeof");
	return 0;
}

static void copy_fields(char *to, size_t to_size, const char *from, size_t from_size)
{
	for (size_t i = sizeof(size_t); i < to_size; i++)
		to[i] = (char)(i < from_size ? from[i] : 0);
}

int sized_import(void *ours, size_t size, const void *theirs)
{
	if (theirs && sized_check(theirs) < 0)
		return -EINVAL;

	size_t their_size = theirs ? stated_size(theirs) : 0;

	for (size_t i = size; i < their_size; i++) {
		if (((const char *)theirs)[i])
			return cause_set(-EINVAL, "an option is newer than this library");
	}
	*(size_t *)ours = size;
	copy_fields(ours, size, theirs, their_size);
	return 0;
}

void sized_export(void *theirs, const void *ours, size_t size)
{
	copy_fields(theirs, stated_size(theirs), ours, size);
}
