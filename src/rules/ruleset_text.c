/* SPDX-License-Identifier: MIT */
/* Making a set from text, changing one, and writing it out again. */
#include "rules/column.h"
#include "rules/compile.h"
#include "rules/lookup.h"
#include "rules/ruleset.h"
#include "sys/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Hosting platforms put many sites under one key. */
static const char built_in[] = "*             limit=2\n"
			       "wordpress.com limit=16\n"
			       "blogspot.com  limit=8\n"
			       "tumblr.com    limit=8\n"
			       "neocities.org limit=8\n"
			       "github.io     limit=8\n"
			       "substack.com  limit=1\n";

/* Compiles the draft unless `error` is set already, and frees it. */
static int compile_and_free(struct draft *draft, int error, struct ruleset **out)
{
	if (!error)
		error = draft_compile(draft, out);
	draft_free(draft);
	return error;
}

int ruleset_parse(struct sites *sites, const char *text, size_t length, const char *origin,
                  struct ruleset **out)
{
	struct draft draft = {.origin = origin ? origin : "rules"};
	struct span file = text ? span_of(text, length) : span_of(built_in, strlen(built_in));

	return compile_and_free(&draft, draft_read(&draft, sites, file), out);
}

/* The rule that a compiled rule came from. Its name points into the set. */
static struct rule decompile(const struct ruleset *set, uint32_t index)
{
	const struct compiled_rule *compiled = &set->rules[index];
	struct rule rule = {.pattern = compiled_pattern(set, compiled), .stated = compiled->stated};

	FOR_EACH_KEPT (set, setting) {
		memcpy(setting_value(&rule.values, setting), compiled_value(set, index, setting),
		       setting_size(setting));
		if (setting > SETTING_GROUP && *compiled_source(set, index, setting) == index)
			rule.stated |= SETTING_BIT(setting);
	}
	if (rule_states(&rule, SETTING_GROUP) && compiled->group != NO_RULE) {
		struct span name = compiled_pattern(set, &set->rules[compiled->group]).name;

		memcpy(rule.values.group, name.at, span_length(name));
	}
	return rule;
}

/* Drafts all of a set's rules but the one with a pattern, which goes to *left_out. */
static int draft_others(const struct ruleset *set, struct pattern pattern, struct draft *draft,
                        struct rule *left_out)
{
	int error = 0;

	*left_out = (struct rule){.pattern = pattern};
	for (uint32_t i = 0; i < set->compiled_count && !error; i++) {
		struct rule rule = decompile(set, i);

		if (pattern_compare(rule.pattern, pattern) == 0)
			*left_out = rule;
		else if (rule.stated)
			error = draft_add(draft, &rule);
	}
	return error;
}

/* *out keeps its trailing white space, since a pattern may end in some kinds. */
static int one_line(const char *text, struct span *out)
{
	*out = text ? span_of(text, strlen(text)) : span_of("", 0);
	span_skip_spaces(out);

	struct span line = span_trim(*out);

	if (rule_is_absent(line))
		return error_set(-EINVAL, "no pattern was given");
	if (memchr(line.at, '\n', span_length(line)) || memchr(line.at, '\r', span_length(line)))
		return error_set(-EINVAL, QUOTED " is more than one line", QUOTE(line));
	return 0;
}

int ruleset_with(const struct ruleset *set, struct sites *sites, const char *line,
                 struct ruleset **out)
{
	char storage[PATTERN_SIZE];
	struct draft draft = {0};
	struct rule change, rule;
	struct span text;
	int error;

	if ((error = one_line(line, &text)) ||
	    (error = rule_parse(sites, text, 0, storage, &change)))
		return error;
	if (!(error = draft_others(set, change.pattern, &draft, &rule))) {
		rule_adopt(&rule, &change);
		error = draft_add(&draft, &rule);
	}
	return compile_and_free(&draft, error, out);
}

int ruleset_without(const struct ruleset *set, struct sites *sites, const char *pattern,
                    struct ruleset **out)
{
	char storage[PATTERN_SIZE];
	struct draft draft = {0};
	struct pattern unwanted;
	struct rule removed;
	struct span text;
	int error;

	if ((error = one_line(pattern, &text)))
		return error;

	struct span rest = text, word = pattern_take_word(&rest);

	text = span_trim(text);
	if (!rule_is_absent(rest))
		return error_set(-EINVAL, QUOTED " is more than a pattern", QUOTE(text));
	if ((error = pattern_parse(sites, word, storage, &unwanted)))
		return error;
	error = draft_others(set, unwanted, &draft, &removed);
	if (!error && !removed.stated)
		error = error_set(-ENOENT, "no rule has the pattern " QUOTED, QUOTE(text));
	return compile_and_free(&draft, error, out);
}

static bool write_rule(FILE *stream, const struct rule *rule)
{
	char pattern[PATTERN_SIZE], text[SETTING_TEXT_SIZE];
	bool written;

	pattern_format(rule->pattern, pattern);
	written = fputs(pattern, stream) >= 0;
	for (enum setting setting = 0; setting < SETTINGS; setting++)
		if (rule_states(rule, setting))
			written &= fprintf(stream, " %s",
			                   rule_format_setting(rule, setting, text)) > 0;
	return written && fputc('\n', stream) >= 0;
}

int ruleset_dump(const struct ruleset *set, char **out)
{
	char *text = NULL;
	size_t length;
	FILE *stream = open_memstream(&text, &length);
	bool written = true;

	if (!stream)
		return error_plain(-ENOMEM);
	for (uint32_t i = 0; i < set->compiled_count && written; i++) {
		struct rule rule = decompile(set, i);

		if (rule.stated)
			written = write_rule(stream, &rule);
	}
	if (fclose(stream) != 0 || !written || !text) {
		free(text);
		return error_plain(-ENOMEM);
	}
	*out = text;
	return 0;
}

bool ruleset_find_extended(const struct ruleset *set, char out[static RULE_EXAMPLE_SIZE])
{
	char pattern[PATTERN_SIZE], text[SETTING_TEXT_SIZE];

	for (uint32_t i = 0; set->version != RULESET_FIRST && i < set->compiled_count; i++) {
		struct rule rule = decompile(set, i);
		enum setting setting =
			rule.pattern.kind < FIRST_SCOPE_PATTERN ? SETTING_GROUP + 1 : 0;

		while (setting < SETTINGS && !rule_states(&rule, setting))
			setting++;
		if (setting == SETTINGS)
			continue;
		pattern_format(rule.pattern, pattern);
		snprintf(out, RULE_EXAMPLE_SIZE, "%s %s", pattern,
		         rule_format_setting(&rule, setting, text));
		return true;
	}
	return false;
}
