/* SPDX-License-Identifier: MIT */
#include "fuzz/visitors.h"

#include "fuzz/fuzz.h"

#include <string.h>

static void check_rate(const struct domlock_window rate[static DOMLOCK_WINDOWS_MAX])
{
	for (int i = 0; i < DOMLOCK_WINDOWS_MAX; i++)
		HOLDS(rate[i].span_ns >= 0 && rate[i].max <= DOMLOCK_COST_MAX);
}

int on_need(const struct domlock_description *key, void *context)
{
	(void)context;
	HOLDS(memchr(key->key, '\0', sizeof(key->key)));
	check_rate(key->rate);
	return 0;
}

int on_member(const struct domlock_member_info *member, void *context)
{
	(void)context;
	HOLDS(memchr(member->label, '\0', sizeof(member->label)));
	return 0;
}

int on_label(const struct domlock_label_info *label, void *context)
{
	(void)context;
	HOLDS(strlen(label->label) <= DOMLOCK_LABEL_MAX);
	return 0;
}

int on_key(const struct domlock_key_info *key, void *context)
{
	HOLDS(key->name_length <= key->full_length && key->name[key->name_length] == '\0');
	HOLDS(key->kind <= DOMLOCK_GROUP || (*(const bool *)context && is_scope(key->kind)));
	HOLDS(key->reason <= DOMLOCK_BLOCKED);
	check_rate(key->rate);
	HOLDS(key->learnt_interval_ns >= 0 && key->allowance >= -1 && key->allowance_left_ns >= 0);
	HOLDS(!key->incident || memchr(key->incident->label, '\0', sizeof(key->incident->label)));
	for (size_t i = 0; i < key->holder_count; i++)
		on_member(key->holders[i]->member, context);
	for (size_t i = 0; i < key->place_count; i++)
		on_member(key->places[i]->member, context);
	return 0;
}

int on_value(const struct domlock_value_info *value, void *context)
{
	(void)context;
	HOLDS(strlen(value->name) <= DOMLOCK_NAME_MAX && value->length <= DOMLOCK_VALUE_MAX);
	return 0;
}
