/* SPDX-License-Identifier: MIT */
/* Reporting a site's answers, and what a site can teach the table. */
#ifndef BENCH_LESSONS_H
#define BENCH_LESSONS_H

#include <domlock.h>

enum lesson { LESSON_NONE, LESSON_INTERVAL, LESSON_QUOTA, LESSON_DELAY, LESSON_COUNT };

extern const char *const lesson_names[LESSON_COUNT];

/* domlock_report(), after lessons_set_up(). */
extern int (*report_answer)(domlock *dl, domlock_permit permit,
                            const struct domlock_answer *answer);

void lessons_set_up(void);

/* An answer with this head, which must last. */
struct domlock_answer answer_of(const char *head);

/* Makes a pair on an idle site, in which the site teaches settings.lesson. */
void lesson_teach(const char *site);

/* How many keys know settings.lesson. It scans the whole table. */
size_t lesson_count_keys(void);

#endif
