/* SPDX-License-Identifier: MIT */
#include "view/settings.h"

#include "common/text.h"
#include "view/quota.h"

#include <stdlib.h>
#include <string.h>

static void add_setting(char **text, const char *name, const char *value, const char *pattern)
{
	char *safe_value = text_escape(value, strlen(value));
	char *safe_pattern = text_escape(pattern, strlen(pattern));

	text_append(text, "%s%s=%s (%s)", *text ? " " : "", name, safe_value,
	            *pattern ? safe_pattern : "default");
	free(safe_pattern);
	free(safe_value);
}

char *text_of_settings(const struct domlock_description *description)
{
	char *text = NULL;
	char *rate = text_of_rate(description->rate);
	char *factor = text_format("%.15g", description->gap_factor);

	add_setting(&text, "limit", phrase_of_limit(description->limit, "none").text,
	            description->limit_rule);
	add_setting(&text, "gap", phrase_of_setting(description->gap_ns).text,
	            description->gap_rule);
	add_setting(&text, "interval", phrase_of_setting(description->interval_ns).text,
	            description->interval_rule);
	if (*description->rate_rule)
		add_setting(&text, "rate", rate, description->rate_rule);
	if (*description->gap_factor_rule)
		add_setting(&text, "gap_factor", factor, description->gap_factor_rule);
	if (*description->max_pause_rule)
		add_setting(&text, "max_pause", phrase_of_setting(description->max_pause_ns).text,
		            description->max_pause_rule);
	if (*description->group && description->kind != DOMLOCK_GROUP)
		add_setting(&text, "group", description->group, description->group_rule);
	free(factor);
	free(rate);
	return text;
}
