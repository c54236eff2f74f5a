/* SPDX-License-Identifier: MIT */
#include "rules/draft.h"

#include "sys/error.h"
#include "text/utf16.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int draft_add(struct draft *draft, const struct rule *rule)
{
	if (draft->count == draft->capacity) {
		size_t capacity = draft->capacity ? 2 * draft->capacity : 64;
		struct rule **rules = reallocarray(draft->rules, capacity, sizeof(struct rule *));

		if (!rules)
			return error_plain(-ENOMEM);
		draft->rules = rules;
		draft->capacity = capacity;
	}

	size_t length = span_length(rule->pattern.name);
	struct rule *copy = malloc(sizeof(*copy) + length);

	if (!copy)
		return error_plain(-ENOMEM);
	*copy = *rule;
	copy->pattern.name = span_of(memcpy(copy + 1, rule->pattern.name.at, length), length);
	draft->rules[draft->count++] = copy;
	return 0;
}

void draft_free(struct draft *draft)
{
	for (size_t i = 0; i < draft->count; i++)
		free(draft->rules[i]);
	free(draft->rules);
}

int draft_locate_error(const struct draft *draft, unsigned line, int error)
{
	if (!line || !draft->origin)
		return error;
	return error_set(error, "%.200s:%u: %s", draft->origin, line, domlock_explain(error));
}

static bool is_in_line(char c)
{
	return c != '\n' && c != '\r';
}

static bool take_line_end(struct span *text)
{
	return span_take(text, "\r\n") || span_take(text, "\r") || span_take(text, "\n");
}

static unsigned last_line_number(struct span text)
{
	unsigned number = 0;

	do {
		span_take_while(&text, is_in_line);
		number++;
	} while (take_line_end(&text));
	return number;
}

static int read_line(struct draft *draft, struct sites *sites, struct span line, unsigned number)
{
	char storage[PATTERN_SIZE];
	struct rule rule;

	if (memchr(line.at, '\0', span_length(line)))
		return error_set(-EINVAL, "a NUL byte: this is not text in UTF-8 or UTF-16");
	if (rule_is_absent(line))
		return 0;

	int error = rule_parse(sites, line, number, storage, &rule);

	if (error)
		return error;
	return draft->take ? draft->take(draft, &rule, line, number) : draft_add(draft, &rule);
}

static int read_lines(struct draft *draft, struct sites *sites, struct span text)
{
	for (unsigned number = 1; !span_is_empty(text); number++) {
		int error = read_line(draft, sites, span_take_while(&text, is_in_line), number);

		if (error)
			return draft_locate_error(draft, number, error);
		take_line_end(&text);
	}
	return 0;
}

int draft_read(struct draft *draft, struct sites *sites, struct span file)
{
	if (span_length(file) > DOMLOCK_RULES_MAX)
		return error_set(-EFBIG, "%.200s: a rule file may have at most 16 MiB",
		                 draft->origin ? draft->origin : "rules");
	if (!utf16_is_likely(file))
		return read_lines(draft, sites, file);

	size_t length;
	bool is_whole;
	char *text = utf16_decode(file, &length, &is_whole);
	int error;

	if (!text)
		return error_plain(-ENOMEM);
	if (is_whole)
		error = read_lines(draft, sites, span_of(text, length));
	else
		error = draft_locate_error(
			draft, last_line_number(span_of(text, length)),
			error_set(-EINVAL, "broken UTF-16; save the file as UTF-8"));
	free(text);
	return error;
}

int draft_refuse_conflict(const struct draft *draft, const struct rule *a, const struct rule *b,
                          enum setting setting)
{
	const struct rule *earlier = a->lines[setting] > b->lines[setting] ? b : a;
	const struct rule *later = earlier == a ? b : a;
	char patterns[2][PATTERN_SIZE], settings[2][SETTING_TEXT_SIZE];
	char where[sizeof(" on line 4294967295")] = "";
	bool same_pattern = pattern_compare(a->pattern, b->pattern) == 0;

	pattern_format(later->pattern, patterns[0]);
	pattern_format(earlier->pattern, patterns[1]);
	if (earlier->lines[setting])
		snprintf(where, sizeof(where), " on line %u", earlier->lines[setting]);
	error_record(-EINVAL, "\"%.80s %s\" conflicts with \"%.80s %s\"%s%s%s", patterns[0],
	             rule_format_setting(later, setting, settings[0]), patterns[1],
	             rule_format_setting(earlier, setting, settings[1]), where,
	             same_pattern ? "" : "; state it once for the group ",
	             same_pattern ? "" : a->values.group);
	return draft_locate_error(draft, later->lines[setting], -EINVAL);
}

static int compare_rules(const void *left, const void *right)
{
	const struct rule *const *a = left, *const *b = right;

	return pattern_compare((*a)->pattern, (*b)->pattern);
}

static int merge_into(const struct draft *draft, struct rule *kept, const struct rule *other)
{
	for (enum setting setting = 0; setting < SETTINGS; setting++)
		if (rules_conflict(kept, other, setting))
			return draft_refuse_conflict(draft, kept, other, setting);
	rule_adopt(kept, other);
	return 0;
}

int draft_merge(struct draft *draft)
{
	struct rule **rules = draft->rules;
	size_t kept = 0;
	int error = 0;

	qsort(rules, draft->count, sizeof(struct rule *), compare_rules);
	for (size_t i = 0; i < draft->count; i++) {
		if (!kept || compare_rules(&rules[kept - 1], &rules[i]) != 0) {
			rules[kept++] = rules[i];
			continue;
		}
		if (!error)
			error = merge_into(draft, rules[kept - 1], rules[i]);
		free(rules[i]);
	}
	draft->count = kept;
	return error;
}

bool draft_has(const struct draft *draft, struct pattern pattern)
{
	const struct rule *wanted = &(struct rule){.pattern = pattern};

	return draft->count &&
	       bsearch(&wanted, draft->rules, draft->count, sizeof(struct rule *), compare_rules);
}
