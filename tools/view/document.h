/* SPDX-License-Identifier: MIT */
/* The JSON forms of what is in a table. Scripts rely on them: add fields, never change one. */
#ifndef TOOLS_DOCUMENT_H
#define TOOLS_DOCUMENT_H

#include "common/json.h"
#include "view/snapshot.h"

/* The document of `status`, `top` and `metrics`. It takes over `more`: further fields, or NULL. */
void document_print(const struct snapshot *snapshot, json_t *more);

json_t *document_of_key(const struct snapshot *snapshot, size_t index);
json_t *document_of_room(const struct snapshot *snapshot);

void put_key_name(json_t *object, uint32_t kind, const char *name, size_t length,
                  size_t full_length);
void put_member(json_t *object, const struct domlock_member_info *member);
void put_holding(json_t *object, const struct domlock_holder_info *holder);
void put_waiting(json_t *object, const struct domlock_place_info *place);

void put_limit(json_t *object, uint64_t limit); /* null for DOMLOCK_NO_LIMIT */

/* The field "rates": the windows of a quota. */
void put_rates(json_t *object, const struct domlock_window *rate, bool with_use);

/* The field "rules": the pattern behind each setting. */
void put_rules(json_t *object, const struct domlock_description *rule);

#endif
