/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_REFUSAL_H
#define TOOLS_REFUSAL_H

#include "run/permit.h"

/* Says in permit->subject which key refused a request to the table, and in permit->why how. */
void refusal_word(const struct permit_request *request, const struct domlock_result *result,
                  struct permit *permit);

#endif
