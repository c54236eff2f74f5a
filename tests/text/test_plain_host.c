/* SPDX-License-Identifier: MIT */
/* Whatever the short cut accepts, the full parser reads the same. */
#include "keys/plain_host.h"
#include "support/runner.h"

#include <stdio.h>

static const char *const schemes[] = {"", "http://", "https://"};

enum { SCHEMES = sizeof(schemes) / sizeof(*schemes) };

static uint64_t dots_of(const struct site *site)
{
	uint64_t dots = 0;

	for (size_t i = 0; i < site->length; i++)
		dots |= (uint64_t)(site->key[i] == '.') << i;
	return dots;
}

/* Returns whether the short cut accepted the target. */
static bool compare_parsers(const char *target, size_t length)
{
	struct site plain, full;
	uint64_t dots;
	bool is_address;

	if (!plain_host_parse(target, length, &plain, &dots))
		return false;
	if (host_parse(target, length, &full, &is_address) != 0 || is_address ||
	    plain.length != full.length || strcmp(plain.key, full.key) != 0 ||
	    dots != dots_of(&full))
		ck_abort_msg("the parsers differ on \"%.*s\"", (int)length, target);
	return true;
}

TEST(the_parsers_agree_on_every_short_target)
{
	static const char alphabet[] = "aX0.-:/?@\\ ";
	enum { LETTERS = sizeof(alphabet) - 1, TARGETS = 2000000 }; /* all of up to 6 letters */
	size_t accepted = 0;

	for (size_t scheme = 0; scheme < SCHEMES; scheme++) {
		char target[32];
		size_t start = (size_t)sprintf(target, "%s", schemes[scheme]);

		for (size_t number = 0; number < TARGETS; number++) {
			size_t length = start;

			for (size_t rest = number; rest; rest = (rest - 1) / LETTERS)
				target[length++] = alphabet[(rest - 1) % LETTERS];
			accepted += compare_parsers(target, length);
		}
	}
	ck_assert_uint_gt(accepted, 100000);
}
END_TEST

/* Returns how many of the changed targets the short cut accepted. */
static size_t compare_with_each_byte_changed(char *target, size_t length)
{
	size_t accepted = 0;

	for (size_t at = 0; at < length; at++) {
		char original = target[at];

		for (int byte = 0; byte < 256; byte++) {
			target[at] = (char)byte;
			accepted += compare_parsers(target, length);
		}
		target[at] = original;
	}
	return accepted;
}

TEST(the_parsers_agree_on_any_byte_at_any_place_in_a_host_of_any_length)
{
	static const char *const endings[] = {"", ":8080/a"};
	size_t accepted = 0;

	for (size_t scheme = 0; scheme < SCHEMES; scheme++) {
		for (int digits = 1; digits <= PLAIN_HOST_SIZE; digits++) {
			char target[2 * PLAIN_HOST_SIZE];
			int length = sprintf(target, "%s%0*d.Uk%s", schemes[scheme], digits, 0,
			                     endings[(digits + scheme) % 2]);

			accepted += compare_with_each_byte_changed(target, (size_t)length);
		}
	}
	ck_assert_uint_gt(accepted, 100000);
}
END_TEST
