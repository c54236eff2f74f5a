/* SPDX-License-Identifier: MIT */
/* Runs a program under a seccomp filter. Usage: refuse WHAT ERRNO PROGRAM [ARGUMENT...] */
#include <endian.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EXIT_NO_FILTERS = 77, LOW_HALF = BYTE_ORDER == BIG_ENDIAN ? sizeof(uint32_t) : 0 };

/* A call is refused if its third argument, under `mask`, is `value`. */
static const struct refusal {
	const char *name;
	uint32_t call, mask, value;
} refusals[] = {
	{"MADV_WIPEONFORK", SYS_madvise, UINT32_MAX, MADV_WIPEONFORK},
	{"O_TMPFILE", SYS_openat, O_TMPFILE, O_TMPFILE},
	{"clone", SYS_clone, 0, 0},
	{"clone3", SYS_clone3, 0, 0},
	{"fchown", SYS_fchown, 0, 0},
	{"getrandom", SYS_getrandom, 0, 0},
	{"set_robust_list", SYS_set_robust_list, 0, 0},
	{"signalfd", SYS_signalfd4, 0, 0},
	{"socketpair", SYS_socketpair, 0, 0},
};

static void install(const struct refusal *refusal, uint32_t error)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, refusal->call, 0, 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
	                 offsetof(struct seccomp_data, args[2]) + LOW_HALF),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, refusal->mask),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, refusal->value, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = {sizeof(steps) / sizeof(*steps), steps};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0)
		exit(EXIT_NO_FILTERS);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 3 && i < sizeof(refusals) / sizeof(*refusals); i++) {
		if (strcmp(argv[1], refusals[i].name) == 0) {
			install(&refusals[i], (uint32_t)strtoul(argv[2], NULL, 10));
			execvp(argv[3], argv + 3);
			perror(argv[3]);
			return EXIT_FAILURE;
		}
	}
	fputs("usage: refuse WHAT ERRNO PROGRAM [ARGUMENT...]\n", stderr);
	return EXIT_FAILURE;
}
