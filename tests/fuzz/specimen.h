/* SPDX-License-Identifier: MIT */
/* A small real table with some of everything in it, and ways to damage it. */
#ifndef TESTS_SPECIMEN_H
#define TESTS_SPECIMEN_H

#include "fuzz/contents.h"

#include <stdbool.h>

/* Puts the table back as it was made, and returns its path. No handle may be open on it. */
const char *specimen_restore(void);

/* How many of a section's words are open to damage. A section's number is also its part's. */
size_t specimen_words(unsigned section);

/* Changes one word. Any numbers will do. */
void specimen_damage(uint8_t part, uint16_t word, uint8_t manner, uint8_t detail);

/* Makes the header's checksum fit the header. */
void specimen_reseal(void);

#endif
