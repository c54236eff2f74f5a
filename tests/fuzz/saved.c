/* SPDX-License-Identifier: MIT */
/*
 * Restores a saved state whose checksum fits, whatever its items say. An input is items to follow
 * those of an empty table, and its length picks the format. Either it is refused, or the
 * table is sound, can be used, and saves a file that restores.
 */
#include "format/saved.h"
#include "fuzz/fuzz.h"
#include "sys/digest.h"
#include "sys/whole_file.h"

#include <domlock.h>
#include <endian.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { PATH_SIZE = 64 };

static char directory[] = "/dev/shm/domlock-fuzz.XXXXXX", table[PATH_SIZE], state[PATH_SIZE];
static struct whole_file empty;

static void clean_up(void)
{
	unlink(table);
	unlink(state);
	rmdir(directory);
}

/* Small, whatever sizes the items ask for. */
static int make_table(const char *saved_state, uint64_t format, domlock **out)
{
	const struct domlock_options options = {
		.size = sizeof(options),
		.flags = DOMLOCK_EXCLUSIVE | DOMLOCK_SET_GROUP,
		.mode = 0600,
		.group = getgid(),
		.max_keys = 20,
		.max_members = 1,
		.max_leases = 4,
		.max_places = 1,
		.max_rules = 20,
		.max_values = 4,
		.format = format,
		.saved_state = saved_state,
	};

	unlink(table);
	return domlock_open(table, &options, out);
}

static void start(void)
{
	domlock *dl;

	HOLDS(mkdtemp(directory));
	snprintf(table, sizeof(table), "%s/table", directory);
	snprintf(state, sizeof(state), "%s/state", directory);
	atexit(clean_up);
	HOLDS(make_table(NULL, 2, &dl) == 0);
	HOLDS(domlock_rules_set(dl, "raw:* gap=1h interval=1m") == 0);
	HOLDS(domlock_save(dl, state, 0) == 0);
	HOLDS(whole_file_read("", state, SIZE_MAX, &empty) == 0);
	empty.size -= SAVED_CHECKSUM_SIZE;
	domlock_close(dl);
}

static void write_state(const uint8_t *items, size_t size)
{
	char *bytes = malloc(empty.size + size);
	FILE *file = fopen(state, "w");

	HOLDS(bytes && file);
	memcpy(bytes, empty.bytes, empty.size);
	memcpy(bytes + empty.size, items, size);

	uint64_t checksum = htole64(checksum_of(bytes, empty.size + size));

	HOLDS(fwrite(bytes, empty.size + size, 1, file) == 1);
	HOLDS(fwrite(&checksum, sizeof(checksum), 1, file) == 1 && fclose(file) == 0);
	free(bytes);
}

static int check_key(const struct domlock_key_info *key, void *context)
{
	(void)context;
	HOLDS(!key->holder_count && !key->waiting && key->pause_left_ns >= 0);
	return 0;
}

static void use(domlock *dl)
{
	const struct domlock_target target = {"a", 1, DOMLOCK_RAW};
	domlock_permit permit;
	int code = domlock_acquire_target(dl, &target, 0, &permit);

	HOLDS(code == 0 || code == -EAGAIN || code == -ENOSPC);
	HOLDS(code || domlock_release(dl, permit) == 0);
	HOLDS(domlock_list_keys(dl, NULL, DOMLOCK_IDLE_TOO | DOMLOCK_SCOPES_TOO, check_key, NULL) ==
	      0);
	HOLDS(domlock_check(dl, NULL, NULL) == 0);
	HOLDS(domlock_save(dl, state, 0) == 0);
	domlock_close(dl);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	domlock *dl;

	if (!empty.bytes)
		start();
	write_state(data, size);

	int code = make_table(state, size % 4 ? 2 : 1, &dl);

	if (code) {
		HOLDS(code == -EBADMSG || code == -ENOSPC || (code == -EINVAL && size % 4 == 0));
		HOLDS(access(table, F_OK) < 0);
		return 0;
	}
	use(dl);
	code = make_table(state, 2, &dl);
	HOLDS(code == 0 || code == -ENOSPC);
	domlock_close(dl);
	return 0;
}
