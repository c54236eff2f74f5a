/* SPDX-License-Identifier: MIT */
#include "api/handle.h"

#include <unistd.h>

static int remove_file(struct table *table, uint64_t flags)
{
	struct file *file = &table->file;
	int error = file_open(file, flags & DOMLOCK_ANY_OWNER);

	if (error)
		return error;

	/* A damaged table may go. One of an unknown format may keep its locks elsewhere. */
	int fault = table_attach(table);

	if (fault == -EPROTO && (!table_has_magic(file) || !(flags & DOMLOCK_FORCE)))
		return fault;
	/* Without this, the slower of two removers could unlink the table's replacement. */
	if ((error = file_lock(file, LOCK_REMOVAL)))
		return error;
	if (file_verify(file) != 0)
		return error_set(-ENOENT, "%.300s has just been removed", file->path);
	/* Pairs with try_slots(). The locks go with us, so dying here changes nothing. */
	if (!(flags & DOMLOCK_FORCE) && !file_try_lock(file, LOCK_MEMBERS, MEMBERS_MAX))
		return error_set(-EBUSY, "%.300s has members; stop them, or force the removal",
		                 file->path);
	if (unlink(file->path) < 0)
		return error_from_errno("remove", file->path);
	if (!fault)
		member_ring_all(table);
	return 0;
}

int domlock_remove(const char *table, uint64_t flags)
{
	struct table view = {0};
	int cancel_state;

	if (flags & ~(uint64_t)(DOMLOCK_FORCE | DOMLOCK_ANY_OWNER))
		return error_set(-EINVAL, "unknown flags for removing a table");
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);

	int error = file_init(&view.file, table);

	if (!error)
		error = remove_file(&view, flags);
	file_destroy(&view.file);
	pthread_setcancelstate(cancel_state, NULL);
	return error;
}
