/* SPDX-License-Identifier: MIT */
/* A saved state that has been read into memory and checked, and the table that it asks for. */
#ifndef DOMLOCK_SAVED_STATE_H
#define DOMLOCK_SAVED_STATE_H

#include "rules/ruleset.h"
#include "saved/item.h"
#include "sys/whole_file.h"

struct saved_state {
	struct whole_file file;
	struct item_reader first_item;
	uint64_t table[TABLE_NUMBERS], clock[CLOCK_NUMBERS];
	struct item suffixes, rules;        /* their bytes only */
	uint32_t values;                    /* how many it has */
	uint64_t numbers[ITEM_NUMBERS_MAX]; /* room for item_read() */
};

/* `path` must outlive the result. -EBADMSG, or what reading a file gives. */
int saved_state_read(const char *path, struct saved_state **out);
void saved_state_free(struct saved_state *state); /* takes NULL */

/* Gives the options that are not set the saved table's values. */
int saved_state_complete(const struct saved_state *state, struct domlock_options *options);

/* Each gives a checked copy, for the caller to free(). */
int saved_state_suffixes(const struct saved_state *state, void **out, size_t *out_size);
int saved_state_rules(const struct saved_state *state, struct ruleset **out);

#endif
