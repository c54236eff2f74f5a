/* SPDX-License-Identifier: MIT */
/* Drives a target with the same inputs on every run: its dictionary's words, and stray bytes. */
#include "fuzz/fuzz.h"
#include "support/runner.h"
#include "text/span.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#ifndef ROUNDS
#define ROUNDS 20000
#endif

enum { WORDS_MAX = 256, WORD_MAX = 256, PIECES_MAX = 12 };

static struct word {
	char bytes[WORD_MAX];
	size_t length;
} words[WORDS_MAX];
static size_t word_count;

static char input[PIECES_MAX * WORD_MAX];
static size_t input_length;

/* libFuzzer's format: a word in double quotes, with \xNN, \\ and \". */
static void add_word(const char *line)
{
	struct span text = {line + 1, strrchr(line, '"')};

	ck_assert(word_count < WORDS_MAX && text.end > text.at && span_length(text) <= WORD_MAX);
	for (struct word *word = &words[word_count++]; !span_is_empty(text); word->length++) {
		if (span_take(&text, "\\x")) {
			ck_assert(span_take_hex_byte(&text, &word->bytes[word->length]));
		} else {
			span_take(&text, "\\");
			word->bytes[word->length] = *text.at++;
		}
	}
}

static void read_dictionary(void)
{
	char path[PATH_MAX], line[2 * WORD_MAX];

	/* This program is seeded_NAME. */
	snprintf(path, sizeof(path), "%s/%s.dict", DICTIONARIES,
	         program_invocation_short_name + strlen("seeded_"));

	FILE *file = fopen(path, "r");

	ck_assert_ptr_nonnull(file);
	while (fgets(line, sizeof(line), file))
		if (line[0] == '"')
			add_word(line);
	fclose(file);
}

static size_t random_below(size_t bound)
{
	static unsigned short state[3] = {1, 2, 3};

	HOLDS(bound > 0);
	return (size_t)nrand48(state) % bound;
}

static void make_input(void)
{
	input_length = 0;
	for (size_t pieces = 1 + random_below(PIECES_MAX); pieces; pieces--) {
		const struct word *word = &words[random_below(word_count)];

		memcpy(input + input_length, word->bytes, word->length);
		input_length += word->length;
	}
	HOLDS(input_length > 0);
	if (random_below(4) == 0)
		input[random_below(input_length)] = (char)random_below(256);
}

TEST(properties_hold_for_seeded_inputs)
{
	read_dictionary();
	for (int round = 0; round < ROUNDS; round++) {
		make_input();

		/* Of the exact size, so that a sanitizer sees a read past the end. */
		uint8_t *copy = malloc(input_length);

		HOLDS(copy);
		LLVMFuzzerTestOneInput(memcpy(copy, input, input_length), input_length);
		free(copy);
	}
}
END_TEST
