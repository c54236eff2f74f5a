/* SPDX-License-Identifier: MIT */
/* Visitors that abort unless what they are given is safe to read. */
#ifndef TESTS_VISITORS_H
#define TESTS_VISITORS_H

#include <domlock.h>
#include <stdbool.h>

domlock_need_visitor on_need;
domlock_member_visitor on_member;
domlock_label_visitor on_label;
domlock_key_visitor on_key; /* its context is a bool: whether scopes were asked for */
domlock_value_visitor on_value;

static inline bool is_scope(uint64_t kind)
{
	return kind >= DOMLOCK_HOST && kind <= DOMLOCK_TOTAL;
}

#endif
