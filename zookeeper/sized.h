/* SPDX-License-Identifier: MIT */
/*
 * Structs that start with their size, by libdomlock's rules. A caller that was built
 * against another release has a shorter or a longer one, and a missing field is zero.
 */
#ifndef DOMLOCK_ZK_SIZED_H
#define DOMLOCK_ZK_SIZED_H

#include <stddef.h>

/* Copies the caller's struct into ours. NULL is one with no fields. */
int sized_import(void *ours, size_t size, const void *theirs);

/* 0 if a struct can be written there. */
int sized_check(const void *theirs);

/* Fills in a checked struct, all but its size. */
void sized_export(void *theirs, const void *ours, size_t size);

#endif
