/* SPDX-License-Identifier: MIT */
/* Changing, printing and comparing the rules. */
#include "api/handle.h"

#include "rules/doubt.h"

typedef int rules_edit(const struct ruleset *set, struct sites *sites, const char *text,
                       struct ruleset **out);

/* With the lock held: publishes *fresh, or else what `edit` makes of the rules in force. */
static int publish(domlock *dl, struct ruleset **fresh, rules_edit *edit, const char *text)
{
	struct table *table = &dl->limiter.table;
	struct ruleset *old = NULL;
	uint64_t generation;
	int error = 0;

	if (edit && !(error = rules_fetch(table, &old, &generation)))
		error = edit(old, dl->sites, text, fresh);
	free(old);
	if (error || (error = rules_check_room(&table->constants, *fresh)))
		return error;

	rules_publish(table->header, &table->constants, *fresh);
	/* Dying here loses only the wake; waiters look again on a timer (G5). */
	member_ring_all(table);
	events_emit(table, &(struct event){.type = DOMLOCK_EVENT_RULES,
	                                   .number = rules_generation(table)});
	return 0;
}

/* Frees `fresh`. */
static int change(domlock *dl, struct ruleset *fresh, rules_edit *edit, const char *text)
{
	int cancel_state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&dl->rules_writer);

	int error = file_lock(&dl->limiter.table.file, LOCK_RULES);

	if (!error) {
		error = publish(dl, &fresh, edit, text);
		file_unlock(&dl->limiter.table.file, LOCK_RULES);
	}
	pthread_mutex_unlock(&dl->rules_writer);
	pthread_setcancelstate(cancel_state, NULL);
	free(fresh);
	return error;
}

int domlock_rules_load(domlock *dl, const char *text, size_t length, const char *origin)
{
	struct ruleset *fresh;
	int error;

	if ((error = handle_check(dl, NEED_ALL)) || (error = require(text)) ||
	    (error = ruleset_parse(dl->sites, text, length, origin, &fresh)))
		return error;
	return change(dl, fresh, NULL, NULL);
}

int domlock_rules_set(domlock *dl, const char *line)
{
	int error = handle_check(dl, NEED_ALL);

	return error ? error : change(dl, NULL, ruleset_with, line);
}

int domlock_rules_remove(domlock *dl, const char *pattern)
{
	int error = handle_check(dl, NEED_ALL);

	return error ? error : change(dl, NULL, ruleset_without, pattern);
}

int domlock_rules_dump(domlock *dl, char **out)
{
	struct ruleset *set;
	uint64_t generation;
	int error;

	if ((error = handle_check(dl, NEED_HEALTH)) || (error = require(out)) ||
	    (error = rules_fetch(&dl->limiter.table, &set, &generation)))
		return error;
	error = ruleset_dump(set, out);
	free(set);
	return error;
}

int domlock_rules_differ(domlock *dl, const char *text, size_t length, const char *origin)
{
	char *given = NULL, *in_force = NULL;
	struct ruleset *set;
	int result;

	if ((result = handle_check(dl, NEED_HEALTH)) || (result = require(text)) ||
	    (result = ruleset_parse(dl->sites, text, length, origin, &set)))
		return result;
	if (!(result = ruleset_dump(set, &given)) && !(result = domlock_rules_dump(dl, &in_force)))
		result = strcmp(given, in_force) != 0;
	free(in_force);
	free(given);
	free(set);
	return result;
}

int domlock_rules_warnings(domlock *dl, const char *text, size_t length, const char *origin,
                           char **out)
{
	int error;

	if ((error = handle_check(dl, NEED_HEALTH)) || (error = require(text)) ||
	    (error = require(out)))
		return error;
	return doubts_find(dl->sites, span_of(text, length), origin, out);
}
