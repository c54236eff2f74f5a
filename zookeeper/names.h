/* SPDX-License-Identifier: MIT */
/* The text that goes to ZooKeeper: server lists and the paths of semaphores. */
#ifndef DOMLOCK_ZK_NAMES_H
#define DOMLOCK_ZK_NAMES_H

#include <domlock.h>

/* A semaphore's two children, as Curator names them. */
#define LOCK_DIRECTORY "locks"
#define LEASE_DIRECTORY "leases"

enum { ROOT_MAX = 1024, SCOPE_MAX = 255 };

/* What surrounds the key in a path. */
struct names {
	char prefix[ROOT_MAX + 2];  /* "ROOT/" */
	char suffix[SCOPE_MAX + 2]; /* ":SCOPE" or "" */
};

/* NULL gives the default root, or no scope. */
int names_init(struct names *names, const char *root, const char *scope);

/*
 * The path of the semaphore for a site key, raw key or group; free() it. Hosts on
 * different releases must agree on these paths, so they can never change. Any
 * other kind of key is -EINVAL.
 */
int names_path(const struct names *names, const struct domlock_target *key, char **out);

/* Checks a server list and respells it for Apache's client; free() it. */
int names_servers(const char *hosts, char **out);

#endif
