/* SPDX-License-Identifier: MIT */
/*
 * domlock: per-site limits shared by the processes of one host.
 *
 * Know this first:
 *
 *  - A table lives in shared memory. It does not outlive a reboot unless it is
 *    saved, and every process that can write to it is trusted.
 *  - A handle does not survive fork(). The child gets -ECHILD from every call,
 *    closes the handle and opens its own.
 *  - Each member runs one thread, with all signals blocked. If main() ends in
 *    pthread_exit(), that thread keeps the process alive until the close.
 *  - A permit belongs to the member, not to a thread. It comes back when it is
 *    released, or when the process closes the handle, execs or dies.
 *  - A table of format 1, which release 1.0 can share, has no room for scopes,
 *    quotas, grants of several keys or the newer settings. It refuses them with
 *    -EINVAL. There a report can pause a key, but teaches nothing.
 *  - Truncating a table's file kills its members with SIGBUS. Otherwise the
 *    library never prints, exits, forks or installs a signal handler.
 *
 * Calls are thread-safe and return 0 or a negative errno. None returns -EINTR,
 * is a cancellation point or may be used in a signal handler. None blocks
 * unless its comment says so, though the first after a change of rules copies
 * them. Besides those listed with it, a call can give:
 *
 *   -EINVAL   not a usable target or argument
 *   -ECHILD   the handle was opened before a fork
 *   -EROFS    the call writes, and the handle is read-only
 *   -EIDRM    the table was removed or replaced; open it again
 *   -EUCLEAN  the table is damaged
 *   -ENOMEM   out of memory
 *
 * A struct that starts with `size` may grow at its end. Zero it, then set
 * `size` to its sizeof; zero is every field's default. Structs that the library
 * hands to a callback may grow too, and last until the callback returns.
 */
#ifndef DOMLOCK_H
#define DOMLOCK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DOMLOCK_FOREVER ((int64_t)-1)

/* Sizes in bytes, without a closing NUL. */
#define DOMLOCK_TARGET_MAX 65536
#define DOMLOCK_RAW_MAX 4096
#define DOMLOCK_NAME_MAX 255 /* a site key, a rule pattern, a value's name */
#define DOMLOCK_LABEL_MAX 63 /* a member's label, a group's name */
#define DOMLOCK_VALUE_MAX 4096
#define DOMLOCK_HEADERS_MAX 65536  /* those of one answer */
#define DOMLOCK_RULES_MAX 16777216 /* a rule file */

#define DOMLOCK_LIMIT_MAX 1024      /* holders of one key */
#define DOMLOCK_BATCH_MAX 4096      /* targets in one request */
#define DOMLOCK_ALL_MAX 8           /* the same with DOMLOCK_ALL */
#define DOMLOCK_WINDOWS_MAX 3       /* in one rate */
#define DOMLOCK_COST_MAX 1000000000 /* a request's cost, a window's count */

/* The limit of a scope whose rules state none. */
#define DOMLOCK_NO_LIMIT 0xffffffffU

typedef struct domlock domlock;  /* a member of a table */
typedef uint64_t domlock_permit; /* a plain value; 0 is never a permit */
typedef uint64_t domlock_ticket; /* a submitted request; never 0 */

/* ---- Errors and small helpers ---- */

/* The library's version, such as "1.1.0". */
const char *domlock_version(void);

/* What a code means in this library's terms. The text is static. */
const char *domlock_strerror(int code);

/*
 * The cause of this thread's latest failure, which returned `code`: the path,
 * line or word at fault. One line of printable UTF-8, good until the thread's
 * next call. Falls back on domlock_strerror().
 */
const char *domlock_explain(int code);

/* Frees what domlock_prepare() or domlock_rules_dump() returned. */
void domlock_free(void *memory);

/* Reads "250ms", "1.5s", "2m", "1h" or bare seconds, in any locale. */
int domlock_parse_duration(const char *text, int64_t *out_ns);

/*
 * The pause that a Retry-After header asks for, from 0 to cap_ns. Takes "30",
 * "30s", the longest of "600, 600", and the three HTTP date forms; a past date
 * gives 0. NULL or nonsense gives default_ns, also capped. A cap of
 * DOMLOCK_FOREVER is none.
 */
int64_t domlock_retry_after(const char *value, int64_t default_ns, int64_t cap_ns);

/* ---- Tables ---- */

/*
 * Members that wait for one key take turns, and a higher priority goes first.
 * Each step up is a head start of 3 s, so a low priority is never starved.
 */
enum domlock_priority {
	DOMLOCK_PRIORITY_DEFAULT = 0, /* for a request, its member's; for a member, normal */
	DOMLOCK_PRIORITY_LOW = 1,
	DOMLOCK_PRIORITY_NORMAL = 2,
	DOMLOCK_PRIORITY_HIGH = 3,
};

enum domlock_open_flags {
	DOMLOCK_EXISTING = 1 << 0,   /* do not create: -ENOENT */
	DOMLOCK_EXCLUSIVE = 1 << 1,  /* must create: -EEXIST */
	DOMLOCK_READ_ONLY = 1 << 2,  /* inspect: no member slot, no thread, never creates */
	DOMLOCK_ANY_OWNER = 1 << 3,  /* accept another user's table, found by name */
	DOMLOCK_EXACT_HOST = 1 << 4, /* a new table keys by host, not registrable domain */
	DOMLOCK_SET_GROUP = 1 << 5,  /* a new table's file gets `group` */
	DOMLOCK_NO_TABLE = 1 << 6,   /* read-only, on a private empty table: for keys and shards */
	DOMLOCK_OPERATOR = 1 << 7,   /* may take a slot that is kept spare, beyond max_members */
};

struct domlock_options {
	size_t size;
	uint64_t flags;    /* enum domlock_open_flags */
	const char *label; /* the member's, for people; default: the program's name */

	/* These apply only if this call creates the table. */
	const char *rules; /* a rule file's contents; default: the file $DOMLOCK_RULES, if any */
	size_t rules_length;
	const char *rules_origin; /* the file's name, for messages */
	uint32_t mode;            /* default 0600 */
	uint32_t group;
	uint32_t max_keys;    /* in use at once; default 100,000 */
	uint32_t max_members; /* default 256 */
	uint32_t max_leases;  /* one for each key of each permit held; default 16,384 */
	uint32_t max_places;  /* in line: one per member and key waited for; default 16,384 */
	uint32_t max_rules;   /* default 10,000 */
	uint32_t max_values;  /* default 256 */

	uint64_t priority;       /* of this member's requests: enum domlock_priority */
	int64_t slot_timeout_ns; /* how long to wait for a member slot, or DOMLOCK_FOREVER */
	uint64_t format;         /* of a table that this call creates: 1 or 2; default 2 */

	/* Paths. These too apply only if this call creates the table. */
	const char *suffix_list; /* default $DOMLOCK_SUFFIX_LIST, else the system's */
	const char *saved_state; /* from domlock_save(); the fields that are set override it */
};

/*
 * Joins a table, creating it if it is missing. `table` is a name, or a path on
 * a tmpfs if it has a '/'; NULL means $DOMLOCK_TABLE, else "default". `options`
 * may be NULL. It can block for 2 s behind a creator that fills the tmpfs, for
 * 250 ms when the only slots left are changing hands, and for slot_timeout_ns
 * when all are taken. System errors such as -EMFILE pass through.
 *
 *   -ENOSPC       no member slot is free, the tmpfs has no room for the table, or the
 *                 table has none for its rules or its saved state
 *   -ETIMEDOUT    no member slot came free within slot_timeout_ns
 *   -EPROTO       not a table, or one of an unknown format
 *   -EACCES       no permission, or the table is another user's
 *   -ELOOP        the path is a symbolic link
 *   -EMEDIUMTYPE  the path is not on a tmpfs
 *   -ETIME        this process's clock offset cannot be found; /proc is needed
 *   -ENOSYS       the kernel or a sandbox refuses robust futexes or MADV_WIPEONFORK
 *   -EOPNOTSUPP   a sandbox refuses O_TMPFILE
 *   -ENOPKG       there is no Public Suffix List to make a table with
 *   -EBADMSG      saved_state is not a whole saved state, or is of a later version
 */
int domlock_open(const char *table, const struct domlock_options *options, domlock **out);

/* Gives back all that the member holds. No other call may be running. Takes NULL. */
void domlock_close(domlock *dl);

enum domlock_remove_flags {
	DOMLOCK_FORCE = 1 << 16, /* although it has members, or an unknown format */
};

/*
 * Deletes a table; `flags` takes DOMLOCK_FORCE and DOMLOCK_ANY_OWNER. Gives
 * -EBUSY while it has members. Never deletes a file that is not a table.
 * Blocks only behind another remover.
 */
int domlock_remove(const char *table, uint64_t flags);

enum domlock_save_flags {
	DOMLOCK_SAME_TABLE = 1 << 17, /* -EEXIST rather than replace what another table saved */
};

/*
 * Writes to a file all that should outlast the table: its sizes, rules, pauses, quotas
 * used, what was learnt, and permanent values. domlock_options.saved_state makes a table
 * from it, which then counts as the same one. The file is replaced atomically, is synced,
 * and has the table's permissions. Read-only. It blocks on the disk, but holds up no member.
 * System errors such as -ENOSPC pass through. They leave the old file, or the new one if only
 * the directory's sync failed.
 */
int domlock_save(domlock *dl, const char *path, uint64_t flags);

/* ---- Targets and keys ---- */

enum domlock_kind {
	DOMLOCK_SITE = 0,     /* a URL, host name or address */
	DOMLOCK_RAW = 1,      /* 1 to DOMLOCK_RAW_MAX bytes, taken as given */
	DOMLOCK_GROUP = 2,    /* the name of a rule group */
	DOMLOCK_PREPARED = 3, /* set by domlock_prepare() alone */

	/*
	 * Scopes. A request for a site also needs those of them that the rules cover.
	 * To acquire or pause one that they do not cover is -EINVAL, and so is to delay
	 * one, unless it is a host.
	 */
	DOMLOCK_HOST = 4,    /* the exact host of a URL or a name */
	DOMLOCK_ADDRESS = 5, /* an IPv4 or IPv6 address, as text */
	DOMLOCK_TOTAL = 6,   /* "*", the table's one key for all sites */
};

/* Comes in arrays, so it never grows. `data` needs no closing NUL. */
struct domlock_target {
	const void *data;
	size_t length;
	uint32_t kind; /* enum domlock_kind */
};

/*
 * Works out a target's key once. The result stands for the target in any call
 * on this handle, from any thread, and follows rule changes. Free it with
 * domlock_free(); a copy of the struct is good for as long as the original.
 */
int domlock_prepare(domlock *dl, const struct domlock_target *target, struct domlock_target **out);

/* One window of a quota. They come shortest first, and those not in use are all zero. */
struct domlock_window {
	int64_t span_ns;
	uint64_t max;  /* the costs granted in any such span add up to at most this */
	uint64_t used; /* what counts against it now; 0 in a description */
};

struct domlock_description {
	size_t size;
	int64_t gap_ns;
	int64_t interval_ns;
	uint64_t limit;                    /* may be DOMLOCK_NO_LIMIT */
	char key[DOMLOCK_NAME_MAX + 1];    /* "" for a raw key, which is the target itself */
	char group[DOMLOCK_LABEL_MAX + 1]; /* "" for none */
	/* The pattern that each setting came from; "" where it is the default. */
	char limit_rule[DOMLOCK_NAME_MAX + 1];
	char gap_rule[DOMLOCK_NAME_MAX + 1];
	char interval_rule[DOMLOCK_NAME_MAX + 1];
	char group_rule[DOMLOCK_NAME_MAX + 1];
	char rate_rule[DOMLOCK_NAME_MAX + 1];
	struct domlock_window rate[DOMLOCK_WINDOWS_MAX];
	uint64_t kind; /* of the key: enum domlock_kind */
	double gap_factor;
	int64_t max_pause_ns;
	char gap_factor_rule[DOMLOCK_NAME_MAX + 1];
	char max_pause_rule[DOMLOCK_NAME_MAX + 1];
};

/* A target's key and the settings that the rules give it. Read-only. */
int domlock_describe(domlock *dl, const struct domlock_target *target,
                     struct domlock_description *out);

/* A visitor that returns anything but 0 ends the listing, which returns the same. */
typedef int domlock_need_visitor(const struct domlock_description *key, void *context);

/*
 * Describes each key that the rules make a request for the target need: its own, and
 * then any host, address and total. `address` may be NULL; see domlock_request. Read-only.
 */
int domlock_list_needs(domlock *dl, const struct domlock_target *target, const char *address,
                       domlock_need_visitor *visit, void *context);

/*
 * 1 if there is an ip: rule, or 0 if a request's addresses would change nothing and need
 * not be looked up. It is cheap enough to ask before each request. Read-only.
 */
int domlock_needs_addresses(domlock *dl);

/*
 * Which of `count` nodes owns the target's key, or its group if it has one, by
 * rendezvous hashing. The answer does not depend on the list's order, the
 * machine or the release. No nodes, an empty or repeated name, or a scope for
 * a target: -EINVAL. Read-only.
 */
int domlock_shard(domlock *dl, const struct domlock_target *target, const char *const *nodes,
                  size_t count, size_t *out_index);

/* ---- Permits ---- */

/*
 * Takes a permit for a URL, host name or address. Blocks for up to timeout_ns:
 * 0 tries once, DOMLOCK_FOREVER waits. After a failure nothing is held and *out
 * is 0.
 *
 *   -EAGAIN     a try was refused
 *   -ETIMEDOUT  the wait ran out
 *   -ECANCELED  the handle was shut
 *   -ENOSPC     no room for the key or its lease; never once it has begun to wait
 */
int domlock_acquire(domlock *dl, const char *target, int64_t timeout_ns, domlock_permit *out);

/* The same for any kind of target, raw and prepared ones among them. */
int domlock_acquire_target(domlock *dl, const struct domlock_target *target, int64_t timeout_ns,
                           domlock_permit *out);

/*
 * Gives a permit back, from any thread, also after the table was removed.
 * -ESTALE: it is not held (released, expired, revoked, or another member's).
 */
int domlock_release(domlock *dl, domlock_permit permit);

/*
 * Releases on every way out of a block but longjmp(), with GCC or Clang:
 *
 *	DOMLOCK_GUARD(guard, dl);
 *	if (domlock_acquire(dl, url, DOMLOCK_FOREVER, &guard.permit) < 0)
 *		return;
 */
struct domlock_guard {
	domlock *dl;
	domlock_permit permit;
};
void domlock_guard_release(struct domlock_guard *guard);
#define DOMLOCK_GUARD(name, handle) \
	struct domlock_guard name __attribute__((cleanup(domlock_guard_release))) = {(handle), 0}

enum domlock_request_flags {
	DOMLOCK_TOKEN = 1 << 0,         /* the grant carries a fencing token */
	DOMLOCK_BY_TICKET = 1 << 1,     /* domlock_submit(): the result goes to domlock_wait() */
	DOMLOCK_WAIT_FOR_ROOM = 1 << 2, /* with a timeout, it waits where it would give -ENOSPC */
	DOMLOCK_ALL = 1 << 3,           /* one permit for all of the targets, or nothing */
};

struct domlock_request {
	size_t size;
	const struct domlock_target *targets; /* one permit, for whichever can be had first */
	size_t count;
	int64_t timeout_ns;
	int64_t ttl_ns;     /* the permit expires this long after the grant; 0: never */
	uint64_t flags;     /* enum domlock_request_flags */
	uint64_t user_data; /* returned in the result */
	uint64_t priority;  /* enum domlock_priority */
	uint64_t cost;      /* to each quota; default 1; -EINVAL if above a window's count */
	/* NULL, or for each target NULL or the address at which that site will be reached. */
	const char *const *addresses;
};

enum domlock_reason {
	DOMLOCK_READY = 0,
	DOMLOCK_BUSY = 1,    /* at its limit, or it is another's turn */
	DOMLOCK_RESTING = 2, /* a gap, an interval, something learnt or a quota */
	DOMLOCK_PAUSED = 3,
	DOMLOCK_BLOCKED = 4, /* limit=0 */
	DOMLOCK_FULL = 5, /* the table had no room; without DOMLOCK_WAIT_FOR_ROOM, DOMLOCK_BUSY */
};

/* How the permit's previous holder lost it. */
enum domlock_ending {
	DOMLOCK_RELEASED = 0, /* or there was none */
	DOMLOCK_DIED = 1,
	DOMLOCK_EXPIRED = 2,
	DOMLOCK_REVOKED = 3,
};

struct domlock_result {
	size_t size;
	domlock_ticket ticket;
	uint64_t user_data;
	domlock_permit permit;
	uint64_t token;    /* rises with each grant of the key that asks for one */
	int64_t waited_ns; /* time in line */
	int64_t retry_ns;  /* refused or timed out: no use trying sooner; -1 if unknown */
	int32_t status;    /* 0, or an error of domlock_acquire() */
	uint32_t index;    /* the target granted, or the one that `reason` or `previous` is about */
	uint32_t reason;   /* refused or timed out: enum domlock_reason */
	uint32_t previous; /* granted: enum domlock_ending */
	/* Refused or timed out by this scope of that target (enum domlock_kind), or else 0. */
	uint64_t scope;
	int64_t window_ns; /* and by this window of a quota; else 0 */
};

/* domlock_acquire() with every option. Blocks likewise, and returns out->status. */
int domlock_acquire_any(domlock *dl, const struct domlock_request *request,
                        struct domlock_result *out);

/*
 * Could a try succeed now? 0, or -EAGAIN with `reason` and `retry_ns` set in
 * *out, which may be NULL. It takes nothing and creates no entry. Like a try, it
 * starts the gap of a holder that has died or expired. A read-only handle cannot,
 * and counts that gap from the grant or the expiry, so a try may still be refused.
 */
int domlock_peek(domlock *dl, const struct domlock_target *target, struct domlock_result *out);

/* Moves a permit's expiry to ttl_ns from now. -ESTALE if lost, -EINVAL if it has no expiry. */
int domlock_renew(domlock *dl, domlock_permit permit, int64_t ttl_ns);

/*
 * 0 while the permit is held, else -ESTALE. -EIDRM: it is held, but in a table
 * that was removed. *left_ns, if given, may be DOMLOCK_FOREVER.
 */
int domlock_holds(domlock *dl, domlock_permit permit, int64_t *left_ns);

/*
 * Take back the permits that a key (or its group) or a member has now, but not
 * those that waiters get in their place. A permit for several keys goes whole.
 * `count` may be NULL.
 */
int domlock_revoke(domlock *dl, const struct domlock_target *target, size_t *count);
int domlock_revoke_member(domlock *dl, uint64_t member, size_t *count); /* -ESRCH */

/* ---- Waiting without blocking, and cancelling ---- */

/*
 * Starts a request and returns at once; the targets are copied. On success the
 * request has exactly one result, to be collected with domlock_next_result(),
 * or with domlock_wait() under DOMLOCK_BY_TICKET. On failure it has none:
 * -ENOSPC, or -ECANCELED if the handle was shut.
 */
int domlock_submit(domlock *dl, const struct domlock_request *request, domlock_ticket *out);

/*
 * The handle's descriptor (0 or more), readable while a result or an event is
 * there to collect, and for good once a watched table is removed. Poll it; do
 * not read or close it.
 */
int domlock_fd(domlock *dl);

/* Collects the oldest result; see out->status, and domlock_explain() of it. -EAGAIN: none. */
int domlock_next_result(domlock *dl, struct domlock_result *out);

/*
 * Blocks for up to timeout_ns to collect the result of a DOMLOCK_BY_TICKET
 * request, and returns out->status. -EINPROGRESS: none yet, and the request
 * keeps its place. -ENOENT: no such ticket.
 */
int domlock_wait(domlock *dl, domlock_ticket ticket, int64_t timeout_ns,
                 struct domlock_result *out);

/*
 * Makes a request's result -ECANCELED; it must still be collected. A permit
 * that it had just won goes back. -ENOENT: too late, the result was collected.
 */
int domlock_cancel(domlock *dl, domlock_ticket ticket);

/*
 * Ends all present and future acquires and waits with -ECANCELED, tries too.
 * Permits that callers hold stay good, and the other calls keep working.
 */
int domlock_shutdown(domlock *dl);

/* ---- Pacing ---- */

/*
 * Holds everyone off a key (or its group) for up to 366 days. It never shortens
 * a pause, and it outlives the caller. The site "*" stands for every site, in a
 * table of format 2; any other name with a '*' is -EINVAL. -ENOSPC: no room for the key.
 *
 * To resume a site also resumes the target's host. It ends the pauses that reports
 * caused too, but not one of "*".
 */
int domlock_pause(domlock *dl, const struct domlock_target *target, int64_t pause_ns);
int domlock_resume(domlock *dl, const struct domlock_target *target);

/*
 * Pauses the permit's key (or its group) and releases, with no grant between. Of
 * several keys it is the first target's. A permit already lost pauses nothing.
 * -ENOSPC: the rules have moved the key since the grant, and there is no room for
 * it. After that, -ENOMEM or -EUCLEAN, the permit is released but nothing is paused.
 */
int domlock_release_and_pause(domlock *dl, domlock_permit permit, int64_t pause_ns);

/*
 * Raises a key's interval to delay_ns (at most 24 hours) for the next keep_ns
 * (at most 366 days), as robots.txt's Crawl-delay asks. It replaces an earlier
 * delay, 0 forgets it, and a longer interval in the rules still applies.
 *
 * Given a DOMLOCK_HOST, it binds that host alone, with or without a rule for it.
 * A table that runs short of room forgets the delays of idle hosts.
 */
int domlock_learn_delay(domlock *dl, const struct domlock_target *target, int64_t delay_ns,
                        int64_t keep_ns);

/*
 * Adds to every quota that the request needs, for work that cost more than it
 * asked for. It is never refused, so a quota may be overdrawn, and it needs no
 * permit, so the cost still counts after an expiry. Only the request's targets and
 * addresses matter: give one, or several with DOMLOCK_ALL. -ENOSPC: there is no room
 * for one of the quotas, but the others were charged.
 */
int domlock_charge(domlock *dl, const struct domlock_request *request, uint64_t cost);

/* ---- Listening to the site ---- */

struct domlock_answer {
	size_t size;
	uint64_t status;       /* HTTP's, from 100 to 999; or 0 if no answer came */
	const char *headers;   /* lines of "Name: value", with or without a status line; or NULL */
	size_t headers_length; /* they need no closing NUL */
	const struct domlock_target *target; /* who answered; default: the permit's first target */
	uint64_t member; /* with no permit, the id of the member that asked; default: this one */
};

/*
 * Tells the table what a site answered, so that every member backs off as it asks.
 * Call it for each answer and each failure, before the release. It can only make a
 * key slower than its rules do. It acts on the host's key if a host: rule covers
 * that, and otherwise on the target's own (or on the group of either).
 *
 * Given a target it needs no permit: `permit` may be 0, or lost.
 *
 *   -ESTALE    there is no target, and the permit is not held
 *   -EMSGSIZE  the headers are over DOMLOCK_HEADERS_MAX; nothing has changed
 *   -ENOSPC    no room for what was learnt; a stated wait is kept if the key has a holder
 */
int domlock_report(domlock *dl, domlock_permit permit, const struct domlock_answer *answer);

/*
 * Forgets all that reports and domlock_learn_delay() have taught about a key and, for a
 * site, about the target's host. That ends the pause of a dead site or of a used-up
 * announced quota; any other stays.
 */
int domlock_forget(domlock *dl, const struct domlock_target *target);

/* ---- Rules ---- */

/*
 * A change is atomic, and blocks only behind another writer of rules. After
 * -EINVAL, -EFBIG or -ENOSPC nothing has changed, and domlock_explain() names
 * the line and word. -EBADF: the program has closed the table's descriptor.
 */

/* Replaces all rules with a rule file's contents. `origin` names it in messages. */
int domlock_rules_load(domlock *dl, const char *text, size_t length, const char *origin);

/* Adds one rule, "PATTERN SETTING...", keeping the pattern's other settings. */
int domlock_rules_set(domlock *dl, const char *line);

/* -ENOENT: no rule has that pattern. */
int domlock_rules_remove(domlock *dl, const char *pattern);

/* The rules as sorted text that loads back the same; domlock_free() it. Read-only. */
int domlock_rules_dump(domlock *dl, char **out);

/* 1 if loading the text would change the rules, or 0 if they say the same. Read-only. */
int domlock_rules_differ(domlock *dl, const char *text, size_t length, const char *origin);

/*
 * A line for each rule in the text that would load, but probably not as was meant; or "".
 * Show them to whoever wrote it, and domlock_free() them. Read-only.
 */
int domlock_rules_warnings(domlock *dl, const char *text, size_t length, const char *origin,
                           char **out);

/* ---- Values ---- */

enum domlock_write_flags {
	DOMLOCK_EPHEMERAL = 1 << 0,  /* the value goes when this member does */
	DOMLOCK_IF_VERSION = 1 << 1, /* only if it is at `version` (0: absent), else -EEXIST */
};

struct domlock_write {
	size_t size;
	uint64_t flags; /* enum domlock_write_flags */
	uint64_t version;
	domlock_permit fence; /* if not 0, only while this permit is held, else -ESTALE */
};

/*
 * `how` and `out_version` may be NULL. Versions rise and never repeat.
 * -ENAMETOOLONG, -EMSGSIZE and -ENOSPC change nothing.
 */
int domlock_value_set(domlock *dl, const char *name, const void *data, size_t length,
                      const struct domlock_write *how, uint64_t *out_version);
int domlock_value_delete(domlock *dl, const char *name, const struct domlock_write *how);

/*
 * *length gives the buffer's size and returns the value's. -ENOENT: no such
 * value. -ERANGE: it does not fit. Works read-only, but only a read through a
 * member shuts out a deposed leader's unfinished write.
 */
int domlock_value_get(domlock *dl, const char *name, void *buffer, size_t *length,
                      uint64_t *out_version);

/* ---- Watching ---- */

enum domlock_event_type {
	DOMLOCK_EVENT_MISSED = 1 << 0, /* always on; `number` events were lost */
	DOMLOCK_EVENT_JOINED = 1 << 1,
	DOMLOCK_EVENT_LEFT = 1 << 2,
	DOMLOCK_EVENT_DIED = 1 << 3,
	DOMLOCK_EVENT_RECLAIMED = 1 << 4, /* a dead member's permit */
	DOMLOCK_EVENT_EXPIRED = 1 << 5,
	DOMLOCK_EVENT_REVOKED = 1 << 6,
	DOMLOCK_EVENT_RULES = 1 << 7,  /* `number` is their generation */
	DOMLOCK_EVENT_PAUSED = 1 << 8, /* for `number` nanoseconds */
	DOMLOCK_EVENT_RESUMED = 1 << 9,
	DOMLOCK_EVENT_VALUE = 1 << 10,     /* `number` is its version, or 0 if it is gone */
	DOMLOCK_EVENT_ALL = (1 << 11) - 1, /* all of the above */
	DOMLOCK_EVENT_INCIDENT = 1 << 11,  /* `number` is the site's status, or 0 for no answer */

	/* These two are not types. */
	DOMLOCK_WATCH_HISTORY = 1 << 28, /* start from the oldest event that the table has */
	DOMLOCK_WATCH_SCOPES = 1 << 29,  /* also those about hosts, addresses and the total */
};

struct domlock_event {
	size_t size;
	int64_t unix_ns;
	uint64_t number;
	uint64_t member; /* the one it happened to; for rules, pauses and values, the writer */
	uint32_t pid;
	uint32_t type;        /* enum domlock_event_type */
	uint32_t kind;        /* of the key: enum domlock_kind */
	uint32_t name_length; /* bytes in `name` */
	uint64_t full_length; /* more than name_length if only the key's start is known */
	char label[DOMLOCK_LABEL_MAX + 1];
	char name[DOMLOCK_NAME_MAX + 1]; /* the key, or the value's name */
};

/*
 * Delivers events of these types from now on, through domlock_fd(). 0 stops. The table
 * keeps its last 1,024 events. It always records deaths, changes of rules, pauses,
 * resumes and incidents, and the others only while some member watches for them.
 */
int domlock_watch(domlock *dl, uint32_t types);

/* Collects the oldest event. -EAGAIN: there is none. */
int domlock_next_event(domlock *dl, struct domlock_event *out);

/*
 * Blocks until another member has this label (present is not 0) or none has.
 * Times out, tries and is shut like domlock_acquire().
 */
int domlock_await_label(domlock *dl, const char *label, int present, int64_t timeout_ns);

/* ---- Inspection: read-only, and never in a member's way ---- */

struct domlock_member_info {
	uint64_t id; /* never repeats in a table */
	int64_t started_unix_ns;
	uint32_t pid; /* in the member's own PID namespace */
	uint32_t is_self;
	char label[DOMLOCK_LABEL_MAX + 1];
};

struct domlock_holder_info {
	const struct domlock_member_info *member;
	int64_t held_ns;
	int64_t left_ns; /* until it expires, or DOMLOCK_FOREVER */
	uint64_t token;  /* 0 if it asked for none */
};

/* One member's waiters for a key. */
struct domlock_place_info {
	const struct domlock_member_info *member;
	int64_t waited_ns; /* by the first of them */
	uint32_t waiting;
	uint32_t is_silent; /* stopped, and being passed over */
};

/* A refusal that slowed a key, or a failure that paused it. */
struct domlock_incident {
	int64_t unix_ns;
	uint32_t status;                   /* 0: no answer */
	uint32_t pid;                      /* of the member that had asked; 0 if unknown */
	char label[DOMLOCK_LABEL_MAX + 1]; /* "" if the table has forgotten it */
};

struct domlock_key_info {
	const char *name;   /* may hold NULs; has a closing one too */
	size_t name_length; /* a listing knows only the first 32 bytes of a key over 48 */
	size_t full_length;
	uint64_t id;     /* a hash of the whole key, the same for the life of the table */
	uint32_t kind;   /* enum domlock_kind; a scope only if it was asked for */
	uint32_t reason; /* what a try would be told: enum domlock_reason */
	uint32_t limit;  /* may be DOMLOCK_NO_LIMIT */
	uint32_t waiting;
	int64_t gap_ns;
	int64_t interval_ns;
	int64_t delay_ns;      /* a learnt delay, or 0 */
	int64_t delay_left_ns; /* until it is forgotten */
	int64_t pause_left_ns;
	int64_t rest_left_ns;
	uint64_t grants; /* for rates: approximate, wraps at 2^32, restarts with the entry */
	size_t holder_count;
	const struct domlock_holder_info *const *holders; /* oldest first */
	size_t place_count;
	const struct domlock_place_info *const *places; /* in order of the line */
	uint64_t entries; /* 1, or more for a crowd or a quota; a table has 2 * max_keys */
	struct domlock_window rate[DOMLOCK_WINDOWS_MAX];
	double gap_factor;
	int64_t learnt_interval_ns; /* from the site's refusals, or 0 */
	int64_t allowance;          /* grants left of a quota that the site announced, or -1 */
	int64_t allowance_left_ns;  /* until that is reset */
	uint32_t failures;          /* in a row; from the third, one request goes at a time */
	uint32_t is_cached; /* it is kept only for what was learnt, and gives way to new keys */
	const struct domlock_incident *incident; /* the latest, or NULL */
};

/* The counts of all the members that have had one label. */
struct domlock_label_info {
	const char *label;
	uint64_t grants;
	uint64_t refusals, failures; /* that they reported */
};

struct domlock_value_info {
	const char *name;
	const void *data;
	size_t length;
	uint64_t version;
	uint64_t owner; /* an ephemeral value's member, else 0 */
};

/* As with domlock_need_visitor, anything but 0 ends the listing. */
typedef int domlock_key_visitor(const struct domlock_key_info *key, void *context);
typedef int domlock_member_visitor(const struct domlock_member_info *member, void *context);
typedef int domlock_label_visitor(const struct domlock_label_info *label, void *context);
typedef int domlock_value_visitor(const struct domlock_value_info *value, void *context);

enum domlock_list_flags {
	DOMLOCK_IDLE_TOO = 1 << 0,   /* also idle keys that have not been recycled yet */
	DOMLOCK_SCOPES_TOO = 1 << 1, /* also hosts, addresses, the total and groups with no limit */
};

/*
 * Visits the keys in use: held, waited on, resting, paused, slowed by something learnt
 * or with some quota used. Given a target, it visits just that key (or its group), in
 * use or not, which also tells who leads an election.
 *
 * Two things are exact only by target. A key that a listing knows only in part
 * gets the limit of its latest grant, and the slowest pacing of the rules that
 * could match it. And a listing shows each permit once, where it was granted,
 * although rules may have moved its key into or out of a group since.
 */
int domlock_list_keys(domlock *dl, const struct domlock_target *target, uint64_t flags,
                      domlock_key_visitor *visit, void *context);
int domlock_list_members(domlock *dl, domlock_member_visitor *visit, void *context);
int domlock_list_values(domlock *dl, domlock_value_visitor *visit, void *context);

/*
 * Visits each label, in the order of strcmp(). Counts outlive their members, until 256
 * or more members with other labels have come since. A table of format 1 has none.
 */
int domlock_list_labels(domlock *dl, domlock_label_visitor *visit, void *context);

#define DOMLOCK_BUCKETS 16

struct domlock_histogram {
	int64_t bounds_ns[DOMLOCK_BUCKETS]; /* inclusive; the last is INT64_MAX */
	uint64_t counts[DOMLOCK_BUCKETS];   /* each bucket's own, not cumulative */
	uint64_t sum_us;
};

struct domlock_room {
	uint32_t used;
	uint32_t max;
};

struct domlock_stats {
	size_t size;
	const char *path; /* good until the close */
	uint64_t bytes;
	int64_t created_unix_ns;
	uint64_t rules_generation;
	uint32_t format;
	uint32_t exact_host;
	uint64_t max_keys; /* domlock_list_keys() tells how much of it is in use */
	struct domlock_room members, leases, places, rules, values;

	/* Since the table was made. They never go backwards. */
	uint64_t grants;
	uint64_t refused_busy, refused_resting, refused_paused, refused_blocked; /* tries */
	uint64_t timeouts;
	uint64_t reclaimed, expired, revoked;
	uint64_t recycled;
	uint64_t full; /* calls and requests that found no room, whether they failed or waited */
	struct domlock_histogram wait, hold;

	int64_t sites_pause_left_ns; /* of a pause of "*" */
};

/* The table's sizes and counters. It does not scan the keys. */
int domlock_get_stats(domlock *dl, struct domlock_stats *out);

typedef void domlock_problem_visitor(const char *problem, const char *cure, void *context);

/*
 * Verifies the table's invariants, also while it is in use: 0, or -EUCLEAN
 * after telling `visit` (which may be NULL) of each fault. Read-only.
 */
int domlock_check(domlock *dl, domlock_problem_visitor *visit, void *context);

struct domlock_swept {
	size_t size;
	uint64_t members, permits, places, values;
};

/* Clears what the dead and the expired left. Never needed for correctness. */
int domlock_sweep(domlock *dl, struct domlock_swept *out);

#ifdef __cplusplus
}
#endif

#endif
