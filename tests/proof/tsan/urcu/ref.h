/* SPDX-License-Identifier: MIT */
/*
 * Found before liburcu's own header in `make tsan`. Its counts are changed in
 * assembly, which ThreadSanitizer cannot see, so this states their promise: the
 * last put comes after all the others. A suppression would also hide a free that
 * did not wait for it.
 */
#ifndef TESTS_TSAN_URCU_REF_H
#define TESTS_TSAN_URCU_REF_H

#include <sanitizer/tsan_interface.h>
#include_next <urcu/ref.h>

static _Thread_local void (*ref_release)(struct urcu_ref *);

static inline void ref_release_after_the_rest(struct urcu_ref *ref)
{
	__tsan_acquire(ref);
	ref_release(ref);
}

#define urcu_ref_put(ref, release) \
	(ref_release = (release), __tsan_release(ref), \
	 urcu_ref_put(ref, ref_release_after_the_rest))

#endif
