/* SPDX-License-Identifier: MIT */
#include "proof/chaos/witness.h"

#include "support/child.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct witness *witness;
static struct post *own_post;

int witness_init(void)
{
	int fd = memfd_create("witness", 0);

	REQUIRE(fd >= 0 && ftruncate(fd, sizeof(*witness)) == 0);
	witness_attach(fd);
	return fd;
}

void witness_attach(int fd)
{
	witness = mmap(NULL, sizeof(*witness), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	REQUIRE(witness != MAP_FAILED);
}

struct post *witness_enter(int process)
{
	return own_post = &witness->posts[process];
}

void witness_doom(struct post *post)
{
	if (!post->is_doomed)
		post->doomed_at = time_now();
	post->is_doomed = true;
}

void complain(const char *format, ...)
{
	va_list arguments;

	if (own_post->is_doomed)
		for (;;)
			pause();

	char text[512];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	/* The flag first: it fails the run even if a kill comes before the exit. */
	witness->has_complaint = true;
	fprintf(stderr, "# %s\n", text);
	/* The exit frees our permits, and others must not take their next grants for faults. */
	witness_doom(own_post);
	_exit(1);
}

int expect_code(int code, const char *call, const int *allowed)
{
	for (; code && code != *allowed; allowed++)
		if (!*allowed)
			complain("%s gave %d: %s", call, code, domlock_explain(code));
	return code;
}

void raise_to(_Atomic uint64_t *highest, uint64_t value)
{
	uint64_t seen = *highest;

	while (seen < value && !atomic_compare_exchange_weak(highest, &seen, value))
		;
}

int64_t time_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

void nap(int64_t ns)
{
	nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
}
