/* SPDX-License-Identifier: MIT */
/*
 * The guest on musl, with its socket as standard input. Debian has no musl
 * builds of the library's dependencies, so this file serves the calls into
 * them; all of src/ is compiled unchanged. It can join a table and use raw keys
 * and addresses. Host names, creating a table and text beyond ASCII abort.
 */
#include "proof/containers/guest.h"

#include <ctype.h>
#include <libpsl.h>
#include <stdlib.h>
#include <unictype.h>
#include <unistd.h>
#include <unistr.h>

void psl_free(psl_ctx_t *psl)
{
	if (psl)
		abort();
}

static ucs4_t from_ascii(uint8_t byte)
{
	if (byte >= 0x80)
		abort();
	return byte;
}

int u8_mbtoucr(ucs4_t *puc, const uint8_t *s, size_t n)
{
	(void)n;
	*puc = from_ascii(*s);
	return 1;
}

const uint8_t *u8_prev(ucs4_t *puc, const uint8_t *s, const uint8_t *start)
{
	if (s == start)
		return NULL;
	*puc = from_ascii(*--s);
	return s;
}

bool uc_is_property_white_space(ucs4_t uc)
{
	return isspace((int)uc);
}

bool uc_is_property_quotation_mark(ucs4_t uc)
{
	return uc == '"' || uc == '\'';
}

/* Defined under another C name, so that one signature does for all. */
#define UNSERVED(name) \
	_Noreturn void unserved_##name(void) __asm__(#name); \
	void unserved_##name(void) \
	{ \
		abort(); \
	}

UNSERVED(psl_dist_filename)
UNSERVED(psl_is_public_suffix2)
UNSERVED(psl_load_fp)
UNSERVED(idn2_free)
UNSERVED(idn2_lookup_u8)
UNSERVED(idn2_strerror_name)
UNSERVED(u16_check)
UNSERVED(u16_to_u8)

int main(void)
{
	guest_serve(STDIN_FILENO);
}
