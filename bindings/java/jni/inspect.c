/* SPDX-License-Identifier: MIT */
/*
 * The read-only calls. Those with a structured answer write it to a buffer that
 * Reply.java reads, so no Java runs inside a listing.
 */
#include "bridge.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reply {
	FILE *stream;
	char *data;
	size_t length;
	bool incomplete; /* a write ran out of memory */
};

/* Whether to go on: if not, an exception is thrown, perhaps by an earlier BORROW. */
static bool reply_start(JNIEnv *env, struct reply *reply)
{
	if (thrown(env))
		return false;
	*reply = (struct reply){0};
	reply->stream = open_memstream(&reply->data, &reply->length);
	return check(env, reply->stream ? 0 : -ENOMEM);
}

/* The reply as a byte[] if `code` is a success, else NULL with an exception thrown. */
static jbyteArray reply_finish(JNIEnv *env, struct reply *reply, int code)
{
	if (fclose(reply->stream) != 0 || reply->incomplete)
		code = -ENOMEM;

	jbyteArray array = check(env, code) ? new_bytes(env, reply->data, reply->length) : NULL;

	free(reply->data);
	return array;
}

static void put(struct reply *reply, const void *data, size_t length)
{
	if (fwrite(data, 1, length, reply->stream) != length)
		reply->incomplete = true;
}

static void put_number(struct reply *reply, int64_t number)
{
	put(reply, &number, sizeof(number));
}

static void put_decimal(struct reply *reply, double number)
{
	put(reply, &number, sizeof(number));
}

static void put_bytes(struct reply *reply, const void *data, size_t length)
{
	put_number(reply, (int64_t)length);
	put(reply, data, length);
}

static void put_text(struct reply *reply, const char *text)
{
	put_bytes(reply, text, strlen(text));
}

/* In the order of Reply.key(). */
static void put_key(struct reply *reply, uint64_t kind, const char *name, size_t length)
{
	put_number(reply, (int64_t)kind);
	put_bytes(reply, name, length);
}

/* In the order of Quota.readAll(). */
static void put_rate(struct reply *reply, const struct domlock_window *rate)
{
	int windows = 0;

	while (windows < DOMLOCK_WINDOWS_MAX && rate[windows].span_ns)
		windows++;
	put_number(reply, windows);
	for (int i = 0; i < windows; i++) {
		put_number(reply, (int64_t)rate[i].max);
		put_number(reply, rate[i].span_ns);
		put_number(reply, (int64_t)rate[i].used);
	}
}

/* In the order of Description.readAll(). */
static int put_description(const struct domlock_description *key, void *reply)
{
	put_key(reply, key->kind, key->key, strlen(key->key));
	put_rate(reply, key->rate);
	put_decimal(reply, key->gap_factor);
	put_number(reply, key->max_pause_ns);
	put_text(reply, key->group);
	put_number(reply, (int64_t)key->limit);
	put_number(reply, key->gap_ns);
	put_number(reply, key->interval_ns);
	return 0;
}

/* In the order of Learnt.read(). */
static void put_learnt(struct reply *reply, const struct domlock_key_info *key)
{
	put_number(reply, key->delay_ns);
	put_number(reply, key->learnt_interval_ns);
	put_number(reply, key->allowance);
	put_number(reply, key->allowance_left_ns);
	put_number(reply, key->failures);
	put_number(reply, key->is_cached);
	put_number(reply, key->incident != NULL);
	if (key->incident) {
		put_number(reply, key->incident->unix_ns);
		put_number(reply, key->incident->status);
		put_number(reply, key->incident->pid);
		put_text(reply, key->incident->label);
	}
}

/* In the order of KeyStatus.readAll(). */
static int put_status(const struct domlock_key_info *key, void *reply)
{
	put_key(reply, key->kind, key->name, key->name_length);
	put_rate(reply, key->rate);
	put_decimal(reply, key->gap_factor);
	put_learnt(reply, key);
	put_number(reply, (int64_t)key->full_length);
	put_number(reply, key->limit);
	put_number(reply, key->waiting);
	put_number(reply, key->reason);
	put_number(reply, key->pause_left_ns);
	put_number(reply, key->rest_left_ns);
	put_number(reply, (int64_t)key->holder_count);
	for (size_t i = 0; i < key->holder_count; i++) {
		const struct domlock_holder_info *holder = key->holders[i];

		put_number(reply, holder->member->pid);
		put_text(reply, holder->member->label);
		put_number(reply, holder->held_ns);
		put_number(reply, holder->left_ns);
	}
	return 0;
}

/* In the order of LabelCounts.readAll(). */
static int put_label(const struct domlock_label_info *label, void *reply)
{
	put_text(reply, label->label);
	put_number(reply, (int64_t)label->grants);
	put_number(reply, (int64_t)label->refusals);
	put_number(reply, (int64_t)label->failures);
	return 0;
}

NATIVE(jbyteArray, listLabels, jlong dl)
{
	struct reply reply;

	if (!reply_start(env, &reply))
		return NULL;
	return reply_finish(env, &reply, domlock_list_labels(handle(dl), put_label, &reply));
}

NATIVE(jbyteArray, listKeys, jlong dl, jbyteArray array, jint kind, jint flags)
{
	BORROW(bytes, array);
	struct domlock_target target = as_target(&bytes, kind);
	struct reply reply;

	if (!reply_start(env, &reply))
		return NULL;

	int code = domlock_list_keys(handle(dl), array ? &target : NULL, (uint64_t)flags,
	                             put_status, &reply);

	return reply_finish(env, &reply, code);
}

NATIVE(jbyteArray, describe, jlong dl, jbyteArray array, jint kind)
{
	BORROW(bytes, array);
	struct domlock_target target = as_target(&bytes, kind);
	struct domlock_description description = {.size = sizeof(description)};
	struct reply reply;

	if (!reply_start(env, &reply))
		return NULL;

	int code = domlock_describe(handle(dl), &target, &description);

	put_description(&description, &reply);
	return reply_finish(env, &reply, code);
}

NATIVE(jbyteArray, listNeeds, jlong dl, jbyteArray target_array, jint kind,
       jbyteArray address_array)
{
	BORROW(bytes, target_array);
	BORROW(address, address_array);
	struct domlock_target target = as_target(&bytes, kind);
	struct reply reply;

	if (!reply_start(env, &reply))
		return NULL;

	int code = domlock_list_needs(handle(dl), &target, address.length ? address.data : NULL,
	                              put_description, &reply);

	return reply_finish(env, &reply, code);
}

NATIVE(jbyteArray, getValue, jlong dl, jbyteArray array)
{
	BORROW(name, array);
	char value[DOMLOCK_VALUE_MAX];
	size_t length = sizeof(value);
	uint64_t version;
	struct reply reply;

	if (!reply_start(env, &reply))
		return NULL;

	int code = domlock_value_get(handle(dl), name.data, value, &length, &version);

	if (code == 0) {
		put_number(&reply, (int64_t)version);
		put_bytes(&reply, value, length);
	}
	return reply_finish(env, &reply, code == -ENOENT ? 0 : code);
}

static jbyteArray take_text(JNIEnv *env, char *text)
{
	jbyteArray array = new_bytes(env, text, strlen(text));

	domlock_free(text);
	return array;
}

NATIVE(jbyteArray, dumpRules, jlong dl)
{
	char *text;

	return check(env, domlock_rules_dump(handle(dl), &text)) ? take_text(env, text) : NULL;
}

/* NULL for rules that do not load. Whatever tries to load them says why. */
NATIVE(jbyteArray, ruleWarnings, jlong dl, jbyteArray rules_array, jbyteArray origin_array)
{
	BORROW(rules, rules_array);
	BORROW(origin, origin_array);
	char *text;

	if (thrown(env) ||
	    domlock_rules_warnings(handle(dl), rules.data, rules.length, origin.data, &text) < 0)
		return NULL;
	return take_text(env, text);
}

NATIVE(jint, shard, jlong dl, jbyteArray target_array, jint kind, jbyteArray names_array,
       jint count)
{
	BORROW(bytes, target_array);
	BORROW(names, names_array);
	struct domlock_target target = as_target(&bytes, kind);
	size_t owner = 0;

	if (thrown(env))
		return 0;

	const char **nodes = calloc((size_t)count + 1, sizeof(*nodes));

	if (!nodes) {
		check(env, -ENOMEM);
		return 0;
	}
	nodes[0] = names.data;
	for (jint i = 1; i < count; i++)
		nodes[i] = strchr(nodes[i - 1], '\0') + 1;
	check(env, domlock_shard(handle(dl), &target, nodes, (size_t)count, &owner));
	free(nodes);
	return (jint)owner;
}
