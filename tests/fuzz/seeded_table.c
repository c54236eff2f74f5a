/* SPDX-License-Identifier: MIT */
/* Drives the damaged-table target with the same inputs on every run. */
#include "format/table.h"
#include "fuzz/fuzz.h"
#include "fuzz/specimen.h"
#include "support/runner.h"

enum { ROUNDS = 1000, INPUT_MAX = 240 };

TEST(damaged_tables_crash_and_hang_nobody)
{
	unsigned short state[3] = {1, 2, 3};
	uint8_t input[INPUT_MAX];

	for (size_t round = 0; round < ROUNDS; round++) {
		size_t length = round % INPUT_MAX;

		for (size_t i = 0; i < length; i++)
			input[i] = (uint8_t)nrand48(state);
		LLVMFuzzerTestOneInput(input, length);
	}
}
END_TEST

static void flip_in_each_word(uint8_t section, uint8_t bit)
{
	enum { DAMAGE = 1, FLIP = 0 };

	for (size_t word = 0, count = specimen_words(section); word < count; word++) {
		const uint8_t step[] = {DAMAGE, section, word & 0xff, word >> 8, FLIP, bit};

		LLVMFuzzerTestOneInput(step, sizeof(step));
	}
}

/* Random damage seldom meets the one word that matters to a quota, a tie or a lesson. */
TEST(so_it_is_with_a_low_or_a_high_bit_flipped_in_any_word_of_a_key_a_lease_or_an_account)
{
	static const uint8_t sections[] = {SECTION_KEYS, SECTION_LEASES, SECTION_TIES,
	                                   SECTION_ACCOUNTS};

	for (size_t i = 0; i < sizeof(sections); i++) {
		flip_in_each_word(sections[i], 0);
		flip_in_each_word(sections[i], 62);
	}
}
END_TEST
