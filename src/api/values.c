/* SPDX-License-Identifier: MIT */
#include "api/handle.h"
#include "value/value.h"

enum { WRITE_FLAGS = DOMLOCK_EPHEMERAL | DOMLOCK_IF_VERSION };

static int check_name(domlock *dl, enum need need, const char *name)
{
	int error = handle_check(dl, need);

	if (error)
		return error;
	if (!name || !*name)
		return error_set(-EINVAL, "a value needs a name");
	if (strlen(name) > DOMLOCK_NAME_MAX)
		return error_set(-ENAMETOOLONG, "a value's name has at most %d bytes, not %zu",
		                 DOMLOCK_NAME_MAX, strlen(name));
	return 0;
}

static int read_conditions(const struct domlock_write *how, struct domlock_write *out)
{
	int error = sized_read(out, sizeof(*out), how);

	if (!error && out->flags & ~(uint64_t)WRITE_FLAGS)
		return error_set(-EINVAL, "unknown flags for writing a value");
	return error;
}

static int no_such_value(const char *name)
{
	return error_set(-ENOENT, "there is no value named \"%s\"", name);
}

int domlock_value_set(domlock *dl, const char *name, const void *data, size_t length,
                      const struct domlock_write *how, uint64_t *out_version)
{
	struct domlock_write conditions;
	int error;

	if ((error = check_name(dl, NEED_ALL, name)) || (length && (error = require(data))) ||
	    (error = read_conditions(how, &conditions)))
		return error;
	if (length > DOMLOCK_VALUE_MAX)
		return error_set(-EMSGSIZE, "a value has at most %d bytes, not %zu",
		                 DOMLOCK_VALUE_MAX, length);
	error = value_set(&dl->limiter.table, name, data, length, &conditions, out_version);
	return table_count_if_full(&dl->limiter.table, error);
}

int domlock_value_delete(domlock *dl, const char *name, const struct domlock_write *how)
{
	struct domlock_write conditions;
	int error;

	if ((error = check_name(dl, NEED_ALL, name)) || (error = read_conditions(how, &conditions)))
		return error;
	error = value_delete(&dl->limiter.table, name, &conditions);
	return error == -ENOENT ? no_such_value(name) : error;
}

int domlock_value_get(domlock *dl, const char *name, void *buffer, size_t *length,
                      uint64_t *out_version)
{
	char data[DOMLOCK_VALUE_MAX];
	struct value value;
	int error;

	/* Through our own buffer, so that the caller's never holds a torn or an unwanted copy. */
	if ((error = check_name(dl, NEED_HEALTH, name)) || (error = require(length)) ||
	    (*length && (error = require(buffer))) ||
	    (error = value_get(&dl->limiter.table, name, &value, data)))
		return error;
	if (out_version)
		*out_version = value.version;
	if (!value.version)
		return no_such_value(name);

	size_t room = *length;

	*length = value.length;
	if (value.length > room)
		return error_set(-ERANGE, "the value has %zu bytes and the buffer %zu",
		                 value.length, room);
	if (value.length)
		memcpy(buffer, data, value.length);
	return 0;
}

int domlock_list_values(domlock *dl, domlock_value_visitor *visit, void *context)
{
	char data[DOMLOCK_VALUE_MAX];
	struct value value;
	int result;

	if ((result = handle_check(dl, NEED_HEALTH)) || (result = require(visit)))
		return result;
	for (uint32_t index = 0; !result && index < dl->limiter.table.names.count; index++) {
		result = value_get_at(&dl->limiter.table, &dl->limiter.table.names.entries[index],
		                      &value, data);
		if (!result && value.version)
			result = visit(&(struct domlock_value_info){value.name, data, value.length,
			                                            value.version, value.owner},
			               context);
	}
	return result;
}
