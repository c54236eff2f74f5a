/* SPDX-License-Identifier: MIT */
#include "answer/announcement.h"

#include "times/http_date.h"

#define MILLISECONDS_PER_SECOND 1000
/* September 2001. No site means a wait of 31 years, so from here a number is a Unix time. */
#define EPOCH_LEAST INT64_C(1000000000)

/* A header is a family's prefix, then "remaining", "reset" or "reset-after", then its suffix. */
static const struct {
	const char *prefix, *suffix;
} families[HEADER_FAMILIES] = {
	{"ratelimit-", ""},
	{"x-ratelimit-", ""},
	{"x-ratelimit-", "-requests"},
	{"x-rate-limit-", ""},
};

/* "598" or "598.0". A fraction of a request is none. */
static bool read_count(struct span text, int64_t *out)
{
	struct span whole = span_take_field(&text, '.');
	unsigned fraction;

	return (span_is_empty(text) || span_to_number(text, 0, &fraction)) &&
	       duration_from_decimal(whole, 1, out);
}

static void lower_remaining(struct announcement *quota, int64_t count)
{
	if ((uint64_t)count < (uint64_t)quota->remaining)
		quota->remaining = count;
}

/* False for nonsense. */
static bool note_remaining(struct announcement *quota, struct span text)
{
	int64_t count;

	if (!read_count(span_trim(text), &count))
		return false;
	lower_remaining(quota, count);
	return true;
}

/* Unix seconds or milliseconds, perhaps with a fraction. */
static bool read_epoch(struct span text, struct unix_time *out)
{
	const char *point = memchr(text.at, '.', span_length(text));
	int64_t whole, unit_ns = DURATION_SECOND, fraction_ns = 0;

	if (!read_count(text, &whole) || whole < EPOCH_LEAST)
		return false;
	if (whole >= EPOCH_LEAST * MILLISECONDS_PER_SECOND)
		unit_ns /= MILLISECONDS_PER_SECOND;
	if (point)
		duration_from_decimal((struct span){point, text.end}, unit_ns, &fraction_ns);

	int64_t per_second = DURATION_SECOND / unit_ns;

	*out = (struct unix_time){whole / per_second, whole % per_second * unit_ns + fraction_ns};
	return true;
}

static void postpone_reset(struct announcement *quota, int64_t ns, int64_t rounding_ns)
{
	if (ns > quota->reset_ns) {
		quota->reset_ns = ns;
		quota->rounding_ns = rounding_ns;
	}
}

/* False for nonsense. */
static bool note_reset(struct announcement *quota, struct span text, const struct site_clock *clock)
{
	struct unix_time then = {0};
	int64_t ns, rounding_ns = clock->rounding_ns;

	text = span_trim(text);
	if (read_epoch(text, &then) || iso_date_parse(text, &then) ||
	    http_date_parse(text, clock->now.seconds, &then.seconds))
		ns = duration_until(then, clock->now);
	else if (duration_from_decimal(text, DURATION_SECOND, &ns) ||
	         duration_from_parts(text, &ns))
		rounding_ns = ns % DURATION_SECOND ? 0 : DURATION_SECOND;
	else
		return false;
	postpone_reset(quota, ns, rounding_ns);
	return true;
}

static struct announcement *nth_quota(struct family *family, size_t number)
{
	return &family->quotas[number < FAMILY_QUOTAS ? number : FAMILY_QUOTAS - 1];
}

static bool add_reset(struct family *family, struct span text, const struct site_clock *clock)
{
	bool is_sound = note_reset(nth_quota(family, family->resets), text, clock);

	family->resets += is_sound;
	return is_sound;
}

/* A header that is sent twice reaches most programs as a list. A date has a comma of its own. */
static void add_resets(struct family *family, struct span list, const struct site_clock *clock)
{
	if (!add_reset(family, list, clock))
		while (!span_is_empty(list))
			add_reset(family, span_take_field(&list, ','), clock);
}

/* A count with no reset binds nothing, so it gives way to any that has one, unless it is 0. */
static bool is_tighter(const struct announcement *quota, const struct announcement *than)
{
	bool binds = quota->remaining == 0 || (quota->remaining > 0 && quota->reset_ns > 0);
	bool other_binds = than->remaining == 0 || (than->remaining > 0 && than->reset_ns > 0);

	if (binds != other_binds)
		return binds;
	return quota->remaining != than->remaining
	               ? (uint64_t)quota->remaining < (uint64_t)than->remaining
	               : quota->reset_ns > than->reset_ns;
}

static void keep_tighter(struct announcement *tightest, const struct announcement *quota)
{
	if (is_tighter(quota, tightest))
		*tightest = *quota;
}

/* As span_take_field(), but a separator between quotes is none. */
static struct span take_outside_quotes(struct span *text, char separator)
{
	struct span field = {text->at, text->at};
	bool is_quoted = false;

	for (; field.end < text->end && (is_quoted || *field.end != separator); field.end++) {
		if (*field.end == '"')
			is_quoted = !is_quoted;
		else if (*field.end == '\\' && is_quoted && field.end + 1 < text->end)
			field.end++;
	}
	text->at = field.end + (field.end < text->end);
	return field;
}

/* Items like "name";r=50;t=30, or in earlier drafts one quota: limit=100, remaining=50, reset=30 */
static void add_items(struct announcements *all, struct span list, const struct site_clock *clock)
{
	struct announcement whole = ANNOUNCEMENT_NONE;

	while (!span_is_empty(list)) {
		struct span item = take_outside_quotes(&list, ',');
		struct announcement quota = ANNOUNCEMENT_NONE;

		while (!span_is_empty(item)) {
			struct span value = take_outside_quotes(&item, ';');
			struct span name = span_trim(span_take_field(&value, '='));

			if (span_is(name, "r"))
				note_remaining(&quota, value);
			else if (span_is(name, "t"))
				note_reset(&quota, value, clock);
			else if (span_is(name, "remaining"))
				note_remaining(&whole, value);
			else if (span_is(name, "reset"))
				note_reset(&whole, value, clock);
		}
		keep_tighter(&all->of_items, &quota);
	}
	keep_tighter(&all->of_items, &whole);
}

static bool is_named(struct span name, int family, const char *word)
{
	return span_take(&name, families[family].prefix) && span_take(&name, word) &&
	       span_is(name, families[family].suffix);
}

void announcements_begin(struct announcements *all)
{
	*all = (struct announcements){.of_items = ANNOUNCEMENT_NONE};
	for (int family = 0; family < HEADER_FAMILIES; family++)
		for (int i = 0; i < FAMILY_QUOTAS; i++)
			all->families[family].quotas[i] = ANNOUNCEMENT_NONE;
}

/* It outranks a plain reset, since it depends on no clock. */
static void add_resets_after(struct family *family, struct span list,
                             const struct site_clock *clock)
{
	struct family after = *family;

	if (!after.has_reset_after) {
		for (int i = 0; i < FAMILY_QUOTAS; i++)
			after.quotas[i].reset_ns = -1;
		after.resets = 0;
		after.has_reset_after = true;
	}
	add_resets(&after, list, clock);
	if (after.resets)
		*family = after;
}

static void add_to_family(struct announcements *all, int index, struct span name, struct span value,
                          const struct site_clock *clock)
{
	struct family *family = &all->families[index];

	if (is_named(name, index, "remaining")) {
		while (!span_is_empty(value))
			family->counts += note_remaining(nth_quota(family, family->counts),
			                                 span_take_field(&value, ','));
	} else if (is_named(name, index, "reset-after")) {
		add_resets_after(family, value, clock);
	} else if (is_named(name, index, "reset") && !family->has_reset_after) {
		add_resets(family, value, clock);
	}
}

void announcements_add(struct announcements *all, struct span name, struct span value,
                       const struct site_clock *clock)
{
	if (span_is(name, "ratelimit"))
		add_items(all, value, clock);
	for (int family = 0; family < HEADER_FAMILIES; family++)
		add_to_family(all, family, name, value, clock);
}

static struct announcement tightest_in(const struct family *family)
{
	bool is_paired = family->counts == family->resets && family->counts <= FAMILY_QUOTAS;
	struct announcement tightest = family->quotas[0];

	for (int i = 1; i < FAMILY_QUOTAS; i++) {
		const struct announcement *quota = &family->quotas[i];

		if (is_paired) {
			keep_tighter(&tightest, quota);
		} else {
			lower_remaining(&tightest, quota->remaining);
			postpone_reset(&tightest, quota->reset_ns, quota->rounding_ns);
		}
	}
	return tightest;
}

struct announcement announcements_tightest(const struct announcements *all)
{
	struct announcement tightest = all->of_items;

	for (int family = 0; family < HEADER_FAMILIES; family++) {
		struct announcement quota = tightest_in(&all->families[family]);

		keep_tighter(&tightest, &quota);
	}
	return tightest;
}
