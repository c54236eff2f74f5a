/* SPDX-License-Identifier: MIT */
#include "keys/suffix_source.h"

#include "keys/suffixes.h"
#include "sys/error.h"
#include "sys/whole_file.h"

#include <domlock.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define CURE \
	"install the package publicsuffix, or name a copy of public_suffix_list.dat in " \
	"$DOMLOCK_SUFFIX_LIST"

static int seal_copy(const char *name, const void *bytes, size_t length, void **list, size_t *size)
{
	char *copy = malloc(length + SUFFIXES_SEAL_SIZE);
	psl_ctx_t *suffixes;

	if (!copy)
		return error_plain(-ENOMEM);
	memcpy(copy, bytes, length);
	*size = suffixes_seal(copy, length);

	int error = suffixes_load(copy, *size, &suffixes);

	if (error) {
		free(copy);
		if (error != -EUCLEAN)
			return error;
		return error_set(-ENOPKG,
		                 "%.300s is not a whole Public Suffix List, in UTF-8 or compiled",
		                 name);
	}
	psl_free(suffixes);
	*list = copy;
	return 0;
}

static int read_list(const char *path, void **list, size_t *size)
{
	struct whole_file file;
	int error = whole_file_read("the suffix list", path, SITES_LIST_MAX - SUFFIXES_SEAL_SIZE,
	                            &file);

	if (error == -EMFILE || error == -ENFILE || error == -ENOMEM)
		return error;
	if (error)
		return error_set(-ENOPKG, "%s; " CURE, domlock_explain(error));
	error = seal_copy(path, file.bytes, file.size, list, size);
	free(file.bytes);
	return error;
}

#ifdef BUILT_IN_SUFFIX_LIST

/* C11 has no #embed. */
__asm__(".pushsection .rodata\n"
        "built_in_list: .incbin \"" BUILT_IN_SUFFIX_LIST "\"\n"
        "built_in_list_end:\n"
        ".popsection");
extern const char built_in_list[] __attribute__((visibility("hidden")));
extern const char built_in_list_end[] __attribute__((visibility("hidden")));

static int read_own_list(void **list, size_t *size)
{
	return seal_copy("the list that was built in", built_in_list,
	                 (uintptr_t)built_in_list_end - (uintptr_t)built_in_list, list, size);
}

#else

static int read_own_list(void **list, size_t *size)
{
	const char *path = psl_dist_filename();

	if (path[0] != '/')
		return error_set(-ENOPKG,
		                 "this system's libpsl has no suffix list file; name a copy "
		                 "of public_suffix_list.dat in $DOMLOCK_SUFFIX_LIST");
	return read_list(path, list, size);
}

#endif

int suffix_source_read(const char *path, void **list, size_t *size)
{
	const char *named = secure_getenv("DOMLOCK_SUFFIX_LIST");

	if (!path && named && *named)
		path = named;
	return path ? read_list(path, list, size) : read_own_list(list, size);
}
