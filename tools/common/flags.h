/* SPDX-License-Identifier: MIT */
/* Options, and readers for them and for operands. Each fails with a usage error on bad text. */
#ifndef TOOLS_FLAGS_H
#define TOOLS_FLAGS_H

#include "common/fail.h"

#include <domlock.h>
#include <stdbool.h>
#include <stdint.h>

struct flag {
	const char *name;
	char letter;          /* or 0 */
	const char *argument; /* its name in --help; NULL if there is none */
	void (*read)(const char *text, void *out);
	void *out;
	const char *help;
};

void read_switch(const char *text, void *out);   /* bool */
void read_text(const char *text, void *out);     /* const char * */
void read_duration(const char *text, void *out); /* int64_t, in nanoseconds */
void read_address(const char *text, void *out);  /* const char * */

uint64_t number_from(const char *text, uint64_t least, uint64_t most);

/* Options that mean the same in every command that has them. */
extern bool wants_json, wants_raw;

/* clang-format off */
#define JSON_FLAG {"json", 0, NULL, read_switch, &wants_json, "print JSON"}
#define RAW_FLAG {"raw", 0, NULL, read_switch, &wants_raw, "take TARGET as a raw key, not a URL or host"}
#define ADDRESS_FLAG(out) {"address", 0, "IP", read_address, &(out), "where TARGET will be reached, for ip: rules"}
/* clang-format on */

extern const struct flag json_only[];

#endif
