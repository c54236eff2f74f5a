/* SPDX-License-Identifier: MIT */
/* What ThreadSanitizer cannot work out for itself. Linked into the programs of `make tsan`. */
#include <pthread.h>

enum { GROWTH = 1 << 20 };

/*
 * In a forked child glibc reuses the stacks of the parent's threads, and so
 * their ids. ThreadSanitizer still counts those threads as alive, and gives up.
 * A larger stack cannot be one of the parent's.
 */
static void enlarge_stacks(void)
{
	pthread_attr_t attributes;
	size_t size;

	pthread_getattr_default_np(&attributes);
	pthread_attr_getstacksize(&attributes, &size);
	pthread_attr_setstacksize(&attributes, size + GROWTH);
	pthread_setattr_default_np(&attributes);
	pthread_attr_destroy(&attributes);
}

__attribute__((constructor)) static void set_up(void)
{
	pthread_atfork(NULL, NULL, enlarge_stacks);
}
