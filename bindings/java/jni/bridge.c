/* SPDX-License-Identifier: MIT */
#include "bridge.h"

#include <errno.h>
#include <string.h>

struct borrowed borrow(JNIEnv *env, jbyteArray array)
{
	struct borrowed bytes = {.env = env, .array = array};

	if (array && !thrown(env)) {
		bytes.length = (size_t)(*env)->GetArrayLength(env, array);
		bytes.data = (char *)(*env)->GetByteArrayElements(env, array, NULL);
		/* HotSpot gives NULL without throwing when malloc fails. */
		if (!bytes.data && !thrown(env))
			check(env, -ENOMEM);
	}
	return bytes;
}

void borrowed_return(struct borrowed *bytes)
{
	JNIEnv *env = bytes->env;

	if (bytes->data)
		(*env)->ReleaseByteArrayElements(env, bytes->array, (jbyte *)bytes->data,
		                                 JNI_ABORT);
}

jbyteArray new_bytes(JNIEnv *env, const void *data, size_t length)
{
	/* No array can have INT32_MAX elements, so asking for that throws OutOfMemoryError. */
	jbyteArray array =
		(*env)->NewByteArray(env, length < INT32_MAX ? (jsize)length : INT32_MAX);

	if (array)
		(*env)->SetByteArrayRegion(env, array, 0, (jsize)length, data);
	return array;
}

/* As Native.failure() knows them. */
static const char *failure_kind(int code)
{
	switch (-code) {
	case EINVAL:
	case EFBIG:
	case EMSGSIZE:
	case ENAMETOOLONG:
		return "INVALID";
	case ECANCELED:
		return "CLOSED";
	case ENOENT:
		return "NOT_FOUND";
	case EACCES:
	case EPERM:
		return "DENIED";
	case EPROTO:
	case EBADMSG:
		return "NOT_A_TABLE";
	case ENOSPC:
	case ETIMEDOUT: /* for a member slot; a request's timeout is a refusal, not a failure */
		return "NO_ROOM";
	case EIDRM:
		return "REMOVED";
	case EUCLEAN:
		return "DAMAGED";
	case EROFS:
		return "READ_ONLY";
	case ESTALE:
		return "STALE";
	default:
		return "OTHER";
	}
}

/* Failures are rare, so it looks the method up each time and the library keeps no state. */
jthrowable new_failure(JNIEnv *env, int code)
{
	const char *text = domlock_explain(code);
	jbyteArray explanation = new_bytes(env, text, strlen(text));

	if (!explanation)
		return NULL;

	jstring kind = (*env)->NewStringUTF(env, failure_kind(code));

	if (!kind)
		return NULL;

	jclass native = (*env)->FindClass(env, "domlock/Native");

	if (!native)
		return NULL;

	jmethodID make = (*env)->GetStaticMethodID(
		env, native, "failure", "(Ljava/lang/String;[B)Ljava/lang/RuntimeException;");

	if (!make)
		return NULL;

	jthrowable failure = (*env)->CallStaticObjectMethod(env, native, make, kind, explanation);

	return thrown(env) ? NULL : failure;
}

bool check(JNIEnv *env, int code)
{
	if (code >= 0)
		return true;

	jthrowable failure = new_failure(env, code);

	if (failure)
		(*env)->Throw(env, failure);
	return false;
}
