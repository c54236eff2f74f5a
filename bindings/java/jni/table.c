/* SPDX-License-Identifier: MIT */
/* Opening, saving and closing, and the calls that change pacing, rules and values. */
#include "bridge.h"

#include <assert.h>
#include <errno.h>

#define SAME(name) static_assert(domlock_Native_##name == DOMLOCK_##name, "see Native.java")
SAME(FOREVER);
SAME(RULES_MAX);
SAME(SITE);
SAME(RAW);
SAME(GROUP);
SAME(HOST);
SAME(ADDRESS);
SAME(TOTAL);
SAME(PRIORITY_DEFAULT);
SAME(PRIORITY_LOW);
SAME(PRIORITY_NORMAL);
SAME(PRIORITY_HIGH);
SAME(EXISTING);
SAME(READ_ONLY);
SAME(ANY_OWNER);
SAME(EXACT_HOST);
SAME(SET_GROUP);
SAME(NO_TABLE);
SAME(TOKEN);
SAME(WAIT_FOR_ROOM);
SAME(ALL);
SAME(SCOPES_TOO);
SAME(EPHEMERAL);
SAME(IF_VERSION);

NATIVE(jlong, open, jbyteArray table_array, jint flags, jbyteArray label_array, jint priority,
       jlong slot_timeout_ns, jbyteArray rules_array, jint format, jint mode, jint group,
       jint max_keys, jint max_members, jint max_leases, jint max_places, jint max_rules,
       jint max_values, jbyteArray suffix_list_array, jbyteArray saved_state_array)
{
	BORROW(table, table_array);
	BORROW(label, label_array);
	BORROW(rules, rules_array);
	BORROW(suffix_list, suffix_list_array);
	BORROW(saved_state, saved_state_array);
	struct domlock_options options = {
		.size = sizeof(options),
		.flags = (uint64_t)flags,
		.label = label.data,
		.rules = rules.data,
		.rules_length = rules.length,
		.mode = (uint32_t)mode,
		.group = (uint32_t)group,
		.max_keys = (uint32_t)max_keys,
		.max_members = (uint32_t)max_members,
		.max_leases = (uint32_t)max_leases,
		.max_places = (uint32_t)max_places,
		.max_rules = (uint32_t)max_rules,
		.max_values = (uint32_t)max_values,
		.priority = (uint64_t)priority,
		.slot_timeout_ns = slot_timeout_ns,
		.format = (uint64_t)format,
		.suffix_list = suffix_list.data,
		.saved_state = saved_state.data,
	};
	domlock *dl = NULL;

	if (!thrown(env))
		check(env, domlock_open(table.data, &options, &dl));
	return (jlong)(intptr_t)dl;
}

NATIVE(void, save, jlong dl, jbyteArray array)
{
	BORROW(path, array);

	if (!thrown(env))
		check(env, domlock_save(handle(dl), path.data, 0));
}

NATIVE(void, shutdown, jlong dl)
{
	/* It fails only for a handle that cannot have requests, such as a read-only one. */
	domlock_shutdown(handle(dl));
}

NATIVE(void, close, jlong dl)
{
	domlock_close(handle(dl));
}

NATIVE(void, pause, jlong dl, jbyteArray array, jint kind, jlong pause_ns)
{
	BORROW(bytes, array);
	struct domlock_target target = as_target(&bytes, kind);

	if (!thrown(env))
		check(env, domlock_pause(handle(dl), &target, pause_ns));
}

NATIVE(void, resume, jlong dl, jbyteArray array, jint kind)
{
	BORROW(bytes, array);
	struct domlock_target target = as_target(&bytes, kind);

	if (!thrown(env))
		check(env, domlock_resume(handle(dl), &target));
}

NATIVE(void, learnDelay, jlong dl, jbyteArray array, jint kind, jlong delay_ns, jlong keep_ns)
{
	BORROW(bytes, array);
	struct domlock_target target = as_target(&bytes, kind);

	if (!thrown(env))
		check(env, domlock_learn_delay(handle(dl), &target, delay_ns, keep_ns));
}

NATIVE(void, report, jlong dl, jlong permit, jbyteArray target_array, jint kind, jint status,
       jbyteArray headers_array)
{
	BORROW(bytes, target_array);
	BORROW(headers, headers_array);
	struct domlock_target target = as_target(&bytes, kind);
	struct domlock_answer answer = {
		.size = sizeof(answer),
		.status = (uint64_t)status,
		.headers = headers.data,
		.headers_length = headers.length,
		.target = &target,
	};

	if (!thrown(env))
		check(env, domlock_report(handle(dl), (domlock_permit)permit, &answer));
}

NATIVE(void, forget, jlong dl, jbyteArray array, jint kind)
{
	BORROW(bytes, array);
	struct domlock_target target = as_target(&bytes, kind);

	if (!thrown(env))
		check(env, domlock_forget(handle(dl), &target));
}

NATIVE(jlong, retryAfter, jbyteArray array, jlong default_ns, jlong cap_ns)
{
	BORROW(header, array);

	return thrown(env) ? 0 : domlock_retry_after(header.data, default_ns, cap_ns);
}

NATIVE(void, loadRules, jlong dl, jbyteArray text_array, jbyteArray origin_array)
{
	BORROW(text, text_array);
	BORROW(origin, origin_array);

	if (!thrown(env))
		check(env, domlock_rules_load(handle(dl), text.data, text.length, origin.data));
}

NATIVE(void, setRule, jlong dl, jbyteArray array)
{
	BORROW(line, array);

	if (!thrown(env))
		check(env, domlock_rules_set(handle(dl), line.data));
}

NATIVE(jboolean, removeRule, jlong dl, jbyteArray array)
{
	BORROW(pattern, array);

	return !thrown(env) &&
	       check_unless(env, domlock_rules_remove(handle(dl), pattern.data), -ENOENT);
}

NATIVE(jlong, setValue, jlong dl, jbyteArray name_array, jbyteArray value_array, jint flags,
       jlong version, jlong fence)
{
	BORROW(name, name_array);
	BORROW(value, value_array);
	struct domlock_write how = {
		.size = sizeof(how),
		.flags = (uint64_t)flags,
		.version = (uint64_t)version,
		.fence = (domlock_permit)fence,
	};
	uint64_t written;

	if (thrown(env))
		return 0;

	int code =
		domlock_value_set(handle(dl), name.data, value.data, value.length, &how, &written);

	return check_unless(env, code, -EEXIST) ? (jlong)written : 0;
}

NATIVE(jboolean, deleteValue, jlong dl, jbyteArray array, jlong fence)
{
	BORROW(name, array);
	struct domlock_write how = {.size = sizeof(how), .fence = (domlock_permit)fence};

	return !thrown(env) &&
	       check_unless(env, domlock_value_delete(handle(dl), name.data, &how), -ENOENT);
}
