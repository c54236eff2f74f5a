/* SPDX-License-Identifier: MIT */
/*
 * What a field of a list looks like. Whether it is a valid target is for the library to say: a
 * misspelt URL must be refused, and not passed over for another field.
 */
#ifndef TOOLS_LOOKS_H
#define TOOLS_LOOKS_H

#include "text/span.h"

/* A URL, or a dotted name with or without a path. No address, e-mail address or number is. */
bool looks_like_site(struct span text);

/* That, or an IP address in full, or localhost. The library would read a rank as an address. */
bool looks_like_target(struct span text);

/* Has no word that looks like a target, an e-mail address or a broken URL. */
bool looks_like_prose(struct span text);

/* What heads a column of targets, such as "Site" or "domain_name". */
bool looks_like_heading(struct span text);

/* A heading that could hardly be over anything else. */
bool looks_like_sure_heading(struct span text);

/* Whether its commas and semicolons are in the path, query or user of a URL that it starts with. */
bool looks_like_one_url(struct span text);

/* The name on a line of a hosts file that blocks it, or else the text. */
struct span drop_hosts_sink(struct span text);

/* A comment starts at a '#' that is first or follows a space, as a URL's fragment never does. */
struct span drop_comment(struct span text);

/* Takes the text before a comma, a semicolon or a tab. */
struct span take_until_separator(struct span *text);

bool starts_with_scheme(struct span text);

#endif
