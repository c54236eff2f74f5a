/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

#include "common/text.h"
#include "list/targets.h"
#include "view/document.h"
#include "view/quota.h"
#include "view/settings.h"

#include <stdio.h>
#include <stdlib.h>

static bool wants_explanation;
static const char *address;

static void put_need(json_t *object, const struct domlock_target *target,
                     const struct domlock_description *key)
{
	struct span name = target_key(target, key);

	put_bytes(object, "key", name.at, span_length(name));
	put_text(object, "kind", name_of_kind((uint32_t)key->kind));
	put_limit(object, key->limit);
	put_seconds(object, "gap_seconds", key->gap_ns);
	put_seconds(object, "interval_seconds", key->interval_ns);
	put_text(object, "group", *key->group ? key->group : NULL);
	if (quota_windows(key->rate))
		put_rates(object, key->rate, false);
	if (*key->gap_factor_rule)
		put(object, "gap_factor", json_real(key->gap_factor));
	if (*key->max_pause_rule)
		put_seconds(object, "max_pause_seconds", key->max_pause_ns);
	put_rules(object, key);
}

static json_t *document_of_scopes(const struct domlock_target *target, const struct needs *needs)
{
	json_t *scopes = array_new();

	for (size_t i = 1; i < needs->count; i++) {
		json_t *scope = object_new();

		put_need(scope, target, &needs->keys[i]);
		array_add(scopes, scope);
	}
	return scopes;
}

static void print_key_json(const struct target *target, const struct needs *needs)
{
	json_t *object = targets_new_object(target);

	put_need(object, &target->meaning, needs->keys);
	if (needs->count > 1)
		put(object, "scopes", document_of_scopes(&target->meaning, needs));
	print_json(object);
}

static void print_need(const char *indent, const struct domlock_target *target,
                       const struct domlock_description *key)
{
	char *name = wants_raw ? text_escape(target->data, target->length)
	                       : target_key_text(target, key);
	char *settings = wants_explanation ? text_of_settings(key) : NULL;

	if (settings)
		printf("%s%s %s\n", indent, name, settings);
	else
		puts(name);
	free(settings);
	free(name);
}

static void print_key_text(const struct target *target, const struct needs *needs)
{
	if (!wants_explanation && needs->keys->kind == DOMLOCK_SITE)
		puts(needs->keys->key); /* it has nothing to escape */
	else
		print_need("", &target->meaning, needs->keys);
	for (size_t i = 1; wants_explanation && i < needs->count; i++)
		print_need("  ", &target->meaning, &needs->keys[i]);
}

static int print_key(domlock *dl, const struct target *target, struct span whole)
{
	(void)whole;
	if (!target)
		return targets_print_nothing();

	struct needs needs;
	int code;

	if (wants_json || wants_explanation || address) {
		code = target_needs(dl, &target->meaning, address, &needs);
	} else { /* a long list need not pay for the scopes */
		needs.keys->size = sizeof(*needs.keys);
		needs.count = 1;
		code = domlock_describe(dl, &target->meaning, needs.keys);
	}
	if (code == 0)
		(wants_json ? print_key_json : print_key_text)(target, &needs);
	return code;
}

/* With a target that is sure to be good, a bad address is reported once, as what it is. */
static int key(char **operands)
{
	domlock *dl = targets_open_table(operands);
	struct domlock_target site = {"a", 1, DOMLOCK_SITE};
	struct needs needs;

	if (address)
		must_accept(target_needs(dl, &site, address, &needs));
	return targets_visit(dl, operands, print_key);
}

static const struct flag key_flags[] = {
	{"explain", 0, NULL, read_switch, &wants_explanation,
         "add each setting and its rule, and the scopes"},
	ADDRESS_FLAG(address),
	TARGETS_FLAGS,
	RAW_FLAG,
	JSON_FLAG,
	{0},
};

const struct command key_command = {
	.name = "key",
	.operands = "[TARGET...]",
	.summary = "Print the key that each target is limited under",
	.details =
		"Prints one line for each TARGET or line of standard input; '-' if it has no key.\n"
		"With --explain, an indented line follows for each scope that it needs.",
	.flags = key_flags,
	.most = ANY_NUMBER,
	.run = key,
};
