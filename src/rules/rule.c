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

/* Takes text up to white space, a comma, a comment or `stop`. */
static struct span take_word(struct span *line, char stop)
{
	const char *start = line->at;

	while (!span_is_empty(*line) && !span_starts_with_space(*line) && *line->at != ',' &&
	       *line->at != '#' && *line->at != stop)
		line->at++;
	return (struct span){start, line->at};
}

static struct span take_value(struct span *line, bool is_list)
{
	struct span value = take_word(line, ',');

	while (is_list && !span_is_empty(value)) {
		struct span rest = *line;

		span_skip_spaces(&rest);
		if (!span_take(&rest, ","))
			break;
		span_skip_spaces(&rest);
		if (span_is_empty(rest) || !ascii_is_digit(*rest.at))
			break;
		value.end = take_word(&rest, ',').end;
		*line = rest;
	}
	return value;
}

/* Takes "NAME = VALUE" from a line that starts with a word. */
static int take_setting(struct span *line, unsigned line_number, struct rule *rule)
{
	char earlier[SETTING_TEXT_SIZE], later[SETTING_TEXT_SIZE];
	struct span whole = *line, name = take_word(line, '='), value = {NULL, NULL};
	enum setting setting;
	/* A word that starts with "=" has no name, so the message quotes all of it. */
	int error = setting_find(span_is_empty(name) ? take_word(&whole, ',') : name, &setting);

	if (error)
		return error;

	const struct setting_descriptor *descriptor = &setting_descriptors[setting];

	span_skip_spaces(line);
	if (span_take(line, "=")) {
		span_skip_spaces(line);
		value = take_value(line, descriptor->is_list);
	}
	if (span_is_empty(value))
		return error_set(-EINVAL, QUOTED " has no value; write %s=VALUE", QUOTE(name),
		                 descriptor->name);

	struct rule one = {.stated = SETTING_BIT(setting)};

	if ((error = descriptor->parse(setting, value, &one.values)))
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
	int error = pattern_parse(sites, word, storage, &out->pattern);

	while (!error && !rule_is_absent(line)) {
		span_skip_spaces(&line);
		if (!span_take(&line, ","))
			error = take_setting(&line, line_number, out);
	}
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
