/* SPDX-License-Identifier: MIT */
#include "rules/rule.h"

#include "sys/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool rule_is_absent(struct span line)
{
	span_skip_spaces(&line);
	return span_is_empty(line) || *line.at == '#';
}

/* What is left of a line after its pattern. Quotation marks there do no more than white space. */
struct words {
	struct span rest;
	bool is_quoted;
};

static void skip_to_word(struct words *words)
{
	for (span_skip_spaces(&words->rest); span_take_quote(&words->rest);
	     span_skip_spaces(&words->rest))
		words->is_quoted = !words->is_quoted;
}

/* A mark that closes nothing stays in the word, since 5' is not 5 seconds. */
static bool ends_word(struct words words, const char *stops)
{
	return span_is_empty(words.rest) || span_starts_with_space(words.rest) ||
	       strchr(stops, *words.rest.at) || (words.is_quoted && span_take_quote(&words.rest));
}

static struct span take_word(struct words *words, const char *stops)
{
	const char *start = words->rest.at;

	while (!ends_word(*words, stops))
		words->rest.at++;
	return (struct span){start, words->rest.at};
}

/* Whether the value goes on, as "500 ms", "1h 30m", "10 / s" and "1/s, 9/m" do. No name could. */
static bool take_more_of(struct span *value, bool is_list, struct words *words)
{
	struct words next = *words;
	int64_t unit_ns;

	span_skip_spaces(&next.rest);

	bool has_comma = span_take(&next.rest, ",");

	if (is_list)
		span_skip_spaces(&next.rest);

	struct span word = take_word(&next, ",#");

	if (span_is_empty(word) ||
	    !(ascii_is_digit(*word.at) ||
	      (!has_comma && (*word.at == '/' || duration_of_unit(word, &unit_ns)))))
		return false;
	value->end = word.end;
	*words = next;
	return true;
}

static struct span take_value(struct words *words, bool is_list)
{
	struct span value = take_word(words, ",#");

	while (!span_is_empty(value) && take_more_of(&value, is_list, words))
		continue;
	return value;
}

/* Takes "NAME = VALUE" or "NAME: VALUE" from words that start with one. */
static int take_setting(struct words *words, unsigned line_number, struct rule *rule)
{
	char earlier[SETTING_TEXT_SIZE], later[SETTING_TEXT_SIZE];
	struct words whole = *words;
	struct span name = take_word(words, ",#=:"), value = {NULL, NULL};
	enum setting setting;
	/* A word that starts with "=" has no name, so the message quotes all of it. */
	int error = setting_find(span_is_empty(name) ? take_word(&whole, ",#") : name, &setting);

	if (error)
		return error;

	const struct setting_descriptor *descriptor = &setting_descriptors[setting];

	skip_to_word(words);
	if (span_take(&words->rest, "=") || span_take(&words->rest, ":")) {
		skip_to_word(words);
		value = take_value(words, descriptor->is_list);
	}
	if (span_is_empty(value))
		return error_set(-EINVAL, QUOTED " has no value; write %s=VALUE", QUOTE(name),
		                 descriptor->name);

	struct rule one = {.stated = SETTING_BIT(setting)};

	if ((!descriptor->is_list && (error = duration_refuse_comma(value))) ||
	    (error = descriptor->parse(setting, value, &one.values)))
		return error_set(error, "bad %s: %s", descriptor->name, domlock_explain(error));
	if (rules_conflict(rule, &one, setting))
		return error_set(-EINVAL, "%s conflicts with %s on the same line",
		                 rule_format_setting(&one, setting, later),
		                 rule_format_setting(rule, setting, earlier));
	one.lines[setting] = line_number;
	rule_adopt(rule, &one);
	return 0;
}

int rule_parse(struct sites *sites, struct span line, unsigned line_number,
               char storage[static PATTERN_SIZE], struct rule *out)
{
	*out = (struct rule){0};
	span_skip_spaces(&line);

	struct span word = pattern_take_word(&line);
	struct words words = {line, false};
	int error = pattern_parse(sites, word, storage, &out->pattern);

	for (skip_to_word(&words); !error && !rule_is_absent(words.rest); skip_to_word(&words))
		if (!span_take(&words.rest, ","))
			error = take_setting(&words, line_number, out);
	if (!error && words.is_quoted)
		return error_set(-EINVAL, "a quotation mark is never closed");
	if (!error && !out->stated)
		return error_set(-EINVAL, QUOTED " has no settings; add one such as limit=2",
		                 QUOTE(word));
	return error;
}

bool rules_conflict(const struct rule *a, const struct rule *b, enum setting setting)
{
	if (!rule_states(a, setting) || !rule_states(b, setting))
		return false;
	if (setting == SETTING_GROUP)
		return strcmp(a->values.group, b->values.group) != 0;
	return !setting_equals(setting, setting_value(&a->values, setting),
	                       setting_value(&b->values, setting));
}

void rule_adopt(struct rule *rule, const struct rule *other)
{
	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		if (!rule_states(other, setting))
			continue;
		if (setting == SETTING_GROUP)
			memcpy(rule->values.group, other->values.group, sizeof(rule->values.group));
		else
			memcpy(setting_value(&rule->values, setting),
			       setting_value(&other->values, setting), setting_size(setting));
		rule->lines[setting] = other->lines[setting];
	}
	rule->stated |= other->stated;
}

const char *rule_format_setting(const struct rule *rule, enum setting setting,
                                char out[static SETTING_TEXT_SIZE])
{
	char value[SETTING_VALUE_SIZE];

	setting_descriptors[setting].print(setting, &rule->values, value);
	snprintf(out, SETTING_TEXT_SIZE, "%s=%s", setting_descriptors[setting].name, value);
	return out;
}
