/* SPDX-License-Identifier: MIT */
/* Saving a table to a file. */
#include "saved/save.h"

#include "api/handle.h"
#include "saved/state.h"

/* A restored table has the digest key of the saved one, and any other has its own. */
static int check_same_table(const struct table *table, const char *path)
{
	struct saved_state *old;
	int error = saved_state_read(path, &old);

	if (error)
		return error == -ENOENT ? 0 : error;
	if (memcmp(&old->table[TABLE_DIGEST_KEY], table->constants.digest_key,
	           sizeof(table->constants.digest_key)) != 0)
		error = error_set(-EEXIST,
		                  "%.200s holds the state of another table than %.150s; restore it "
		                  "in place of that one, or delete the file",
		                  path, table->file.path);
	saved_state_free(old);
	return error;
}

static int save(struct limiter *limiter, const char *path, uint64_t flags)
{
	const struct file *file = &limiter->table.file;
	struct whole_file contents;
	struct stat table, old;
	int error;

	if (!file->inode)
		return error_set(-EINVAL, "a handle with DOMLOCK_NO_TABLE has no table to save");
	if (stat(file->path, &table) < 0 || file_verify(file) != 0)
		return error_set(-EIDRM, "%.300s was removed or replaced; open it again",
		                 file->path);
	if (lstat(path, &old) == 0 && old.st_dev == table.st_dev && old.st_ino == table.st_ino)
		return error_set(-EINVAL, "%.300s is the table itself; name a file on a disk",
		                 path);
	if (flags & DOMLOCK_SAME_TABLE && (error = check_same_table(&limiter->table, path)))
		return error;
	if (!(error = save_table(limiter, &table, &contents)))
		error = whole_file_replace(path, &contents, &table);
	free(contents.bytes);
	return error;
}

int domlock_save(domlock *dl, const char *path, uint64_t flags)
{
	int error, cancel_state;

	if ((error = handle_check(dl, NEED_HEALTH)) || (error = require(path)))
		return error;
	if (flags & ~(uint64_t)DOMLOCK_SAME_TABLE)
		return error_set(-EINVAL, "unknown flags for saving");
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	error = save(&dl->limiter, path, flags);
	pthread_setcancelstate(cancel_state, NULL);
	return error;
}
