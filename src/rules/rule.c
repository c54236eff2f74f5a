/* SPDX-License-Identifier: MIT */
#include "rules/rule.h"

#include "sys/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const setting_names[SETTINGS] = {"limit", "gap", "interval", "group"};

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

static int parse_limit(struct span value, int64_t *out)
{
	unsigned limit;

	if (!span_to_number(value, DOMLOCK_LIMIT_MAX, &limit) || limit > DOMLOCK_LIMIT_MAX)
		return error_set(-EINVAL, QUOTED " is not a whole number from 0 to %d",
		                 QUOTE(value), DOMLOCK_LIMIT_MAX);
	*out = limit;
	return 0;
}

static int parse_pacing(struct span value, int64_t *out_ns)
{
	int error = duration_parse(value, out_ns);

	if (!error && *out_ns > PACING_MAX_NS)
		return error_set(-EINVAL, QUOTED " is longer than 366 days", QUOTE(value));
	return error;
}

static int parse_group(struct span value, char *out)
{
	struct span rest = value;

	span_take_while(&rest, ascii_is_name);
	if (!span_is_empty(rest) || span_length(value) > DOMLOCK_LABEL_MAX)
		return error_set(-EINVAL,
		                 QUOTED " is not a name of up to %d letters, digits, \".\", \"_\" "
		                        "and \"-\"",
		                 QUOTE(value), DOMLOCK_LABEL_MAX);
	if (!span_is(value, "none"))
		while (value.at < value.end)
			*out++ = ascii_lower(*value.at++);
	*out = '\0';
	return 0;
}

static int parse_value(enum setting setting, struct span value, struct rule *out)
{
	if (setting == SETTING_GROUP)
		return parse_group(value, out->group);
	if (setting == SETTING_LIMIT)
		return parse_limit(value, &out->numbers[setting]);
	return parse_pacing(value, &out->numbers[setting]);
}

/* Takes "NAME = VALUE" from a line that starts with a word. */
static int take_setting(struct span *line, unsigned line_number, struct rule *rule)
{
	char earlier[SETTING_TEXT_SIZE], later[SETTING_TEXT_SIZE];
	struct span whole = *line, name = take_word(line, '='), value = {NULL, NULL};
	enum setting setting = 0;

	while (setting < SETTINGS && !span_is(name, setting_names[setting]))
		setting++;
	if (setting == SETTINGS) {
		name = span_is_empty(name) ? take_word(&whole, ',') : name;
		return error_set(-EINVAL,
		                 "unknown setting " QUOTED
		                 "; there are limit, gap, interval and group",
		                 QUOTE(name));
	}

	span_skip_spaces(line);
	if (span_take(line, "=")) {
		span_skip_spaces(line);
		value = take_word(line, ',');
	}
	if (span_is_empty(value))
		return error_set(-EINVAL, QUOTED " has no value; write %s=VALUE", QUOTE(name),
		                 setting_names[setting]);

	struct rule one = {.stated = SETTING_BIT(setting)};
	int error = parse_value(setting, value, &one);

	if (error)
		return error_set(error, "bad %s: %s", setting_names[setting],
		                 domlock_explain(error));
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
		return strcmp(a->group, b->group) != 0;
	return a->numbers[setting] != b->numbers[setting];
}

void rule_adopt(struct rule *rule, const struct rule *other)
{
	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		if (!rule_states(other, setting))
			continue;
		if (setting == SETTING_GROUP)
			memcpy(rule->group, other->group, sizeof(rule->group));
		else
			rule->numbers[setting] = other->numbers[setting];
		rule->lines[setting] = other->lines[setting];
	}
	rule->stated |= other->stated;
}

const char *rule_format_setting(const struct rule *rule, enum setting setting,
                                char out[static SETTING_TEXT_SIZE])
{
	char number[DURATION_TEXT_SIZE];
	const char *value = number;

	if (setting == SETTING_GROUP)
		value = rule->group[0] ? rule->group : "none";
	else if (setting == SETTING_LIMIT)
		snprintf(number, sizeof(number), "%" PRId64, rule->numbers[setting]);
	else
		duration_format(rule->numbers[setting], number);
	snprintf(out, SETTING_TEXT_SIZE, "%s=%s", setting_names[setting], value);
	return out;
}
