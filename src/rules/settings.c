/* SPDX-License-Identifier: MIT */
/* The names and values of settings: reading, writing and comparing them. */
#include "rules/settings.h"

#include "sys/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

int setting_find(struct span name, enum setting *out)
{
	char list[SETTINGS * (SETTING_NAME_MAX + sizeof(" and "))];
	size_t used = 0;

	for (*out = 0; *out < SETTINGS; ++*out)
		if (span_is(name, setting_descriptors[*out].name))
			return 0;

	/* Such as delay, Crawl-delay and DOWNLOAD_DELAY. Crawlers differ on which they mean. */
	for (struct span end = name; !span_is_empty(end); end.at++)
		if (span_is(end, "delay"))
			return error_set(
				-EINVAL,
				"unknown setting " QUOTED "; write gap for a rest after each "
				"request, or interval for the time from one's start to the "
				"next's",
				QUOTE(name));

	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		const char *joint = setting + 1 == SETTINGS ? " and " : ", ";

		used += (size_t)snprintf(list + used, sizeof(list) - used, "%s%.*s",
		                         used ? joint : "", SETTING_NAME_MAX,
		                         setting_descriptors[setting].name);
	}
	return error_set(-EINVAL, "unknown setting " QUOTED "; there are %s", QUOTE(name), list);
}

int setting_parse_count(enum setting setting, struct span text, struct setting_values *out)
{
	unsigned most = (unsigned)setting_descriptors[setting].most, count;

	if (!span_to_number(text, most, &count) || count > most)
		return error_set(-EINVAL, QUOTED " is not a whole number from 0 to %u", QUOTE(text),
		                 most);
	out->numbers[setting] = count;
	return 0;
}

void setting_print_count(enum setting setting, const struct setting_values *values,
                         char out[static SETTING_VALUE_SIZE])
{
	snprintf(out, SETTING_VALUE_SIZE, "%" PRId64, values->numbers[setting]);
}

int setting_parse_duration(enum setting setting, struct span text, struct setting_values *out)
{
	int64_t most_ns = setting_descriptors[setting].most;
	char most[DURATION_TEXT_SIZE];
	int error = duration_parse(text, &out->numbers[setting]);

	if (error || out->numbers[setting] <= most_ns)
		return error;
	if (most_ns > DURATION_DAY && most_ns % DURATION_DAY == 0)
		snprintf(most, sizeof(most), "%d days", (int)(most_ns / DURATION_DAY));
	else
		duration_format(most_ns, most);
	return error_set(-EINVAL, QUOTED " is longer than %s", QUOTE(text), most);
}

void setting_print_duration(enum setting setting, const struct setting_values *values,
                            char out[static SETTING_VALUE_SIZE])
{
	duration_format(values->numbers[setting], out);
}

int setting_parse_group(enum setting setting, struct span text, struct setting_values *out)
{
	struct span rest = text;
	char *name = out->group;

	(void)setting;
	span_take_while(&rest, ascii_is_name);
	if (!span_is_empty(rest) || span_length(text) > DOMLOCK_LABEL_MAX)
		return error_set(-EINVAL,
		                 QUOTED " is not a name of up to %d letters, digits, \".\", \"_\" "
		                        "and \"-\"",
		                 QUOTE(text), DOMLOCK_LABEL_MAX);
	if (!span_is(text, "none"))
		while (text.at < text.end)
			*name++ = ascii_lower(*text.at++);
	*name = '\0';
	return 0;
}

void setting_print_group(enum setting setting, const struct setting_values *values,
                         char out[static SETTING_VALUE_SIZE])
{
	(void)setting;
	snprintf(out, SETTING_VALUE_SIZE, "%s", values->group[0] ? values->group : "none");
}

int setting_parse_rate(enum setting setting, struct span text, struct setting_values *out)
{
	(void)setting;
	return rate_parse(text, &out->rate);
}

void setting_print_rate(enum setting setting, const struct setting_values *values,
                        char out[static SETTING_VALUE_SIZE])
{
	(void)setting;
	rate_format(&values->rate, out);
}

int setting_parse_factor(enum setting setting, struct span text, struct setting_values *out)
{
	int64_t most = setting_descriptors[setting].most;

	if (!duration_from_decimal(text, FACTOR_ONE, &out->numbers[setting]) ||
	    out->numbers[setting] > most)
		return error_set(-EINVAL, QUOTED " is not a number from 0 to %d, such as 5 or 0.5",
		                 QUOTE(text), (int)(most / FACTOR_ONE));
	return 0;
}

/* Not with %g, whose point depends on the locale. */
void setting_print_factor(enum setting setting, const struct setting_values *values,
                          char out[static SETTING_VALUE_SIZE])
{
	int factor = (int)values->numbers[setting];
	int end = snprintf(out, SETTING_VALUE_SIZE, "%d.%03d", factor / FACTOR_ONE,
	                   factor % FACTOR_ONE);

	while (out[end - 1] == '0')
		end--;
	out[end - (out[end - 1] == '.')] = '\0';
}

bool setting_allows(enum setting setting, const void *value)
{
	const struct setting_descriptor *descriptor = &setting_descriptors[setting];
	int64_t number = *(const int64_t *)value;

	if (setting == SETTING_RATE)
		return rate_is_valid(value);
	return (number >= 0 && number <= descriptor->most) || number == descriptor->laxest;
}

bool setting_is_stricter(enum setting setting, const void *value, const void *than)
{
	int64_t number = *(const int64_t *)value, other = *(const int64_t *)than;

	if (setting_descriptors[setting].stricter == SLOWER_IS_STRICTER)
		return rate_is_slower(value, than);
	return setting_descriptors[setting].stricter == LOWER_IS_STRICTER ? number < other
	                                                                  : number > other;
}

void setting_describe(enum setting setting, const void *value, struct domlock_description *out)
{
	void *field = (char *)out + setting_descriptors[setting].described.value;
	int64_t number = *(const int64_t *)value;

	if (setting == SETTING_RATE)
		rate_describe(value, field);
	else if (setting == SETTING_GAP_FACTOR)
		*(double *)field = factor_as_shown(number);
	else
		*(int64_t *)field =
			setting == SETTING_LIMIT ? limit_as_shown((uint32_t)number) : number;
}
