/* SPDX-License-Identifier: MIT */
/*
 * QuickClaim: what Claim in domlock/_claim.py is, for one target with no options that is free at
 * once. It spares such a permit the objects and calls of ctypes. The package works without it.
 *
 * This is not linked with libdomlock. bind() points it at the copy that ctypes loaded, so a
 * process has only one. Nothing here blocks or lets go of the GIL, which is all the locking.
 */
#define Py_LIMITED_API 0x03090000
#include <Python.h>
#include <domlock.h>
#include <stdbool.h>
#include <structmember.h>
#include <urcu/list.h>

/* Neither a member nor a target leads back to a claim, so the collector need not know of it. */
struct claim {
	PyObject head;
	PyObject *member;
	PyObject *target;
	struct domlock_result result;
	struct cds_list_head link; /* in `live` while it holds a permit, else empty */
};

static CDS_LIST_HEAD(live);

static __typeof__(domlock_acquire_any) *library_acquire_any;
static __typeof__(domlock_release) *library_release;

static PyObject *python_encode;
static PyObject *handle_name, *value_name;

/* For None too: Py_RETURN_NONE in the headers of 3.12 omits a count that older Pythons need. */
static PyObject *new_reference(PyObject *object)
{
	Py_INCREF(object);
	return object;
}

/*
 * Reads member.handle_or_none.value. A closed member gives NULL, which the library refuses. The
 * pointer is good until Python code next runs, since that may close the member.
 */
static bool read_handle(PyObject *member, domlock **out)
{
	PyObject *handle = PyObject_GetAttr(member, handle_name);

	if (handle && handle != Py_None) {
		PyObject *value = PyObject_GetAttr(handle, value_name);

		Py_DECREF(handle);
		handle = value;
	}
	if (!handle)
		return false;
	*out = handle == Py_None ? NULL : PyLong_AsVoidPtr(handle);
	Py_DECREF(handle);
	return *out || !PyErr_Occurred();
}

static struct claim *as_claim(PyObject *self)
{
	return (struct claim *)self;
}

static bool is_live(struct claim *claim)
{
	return !cds_list_empty(&claim->link);
}

/* ---- The type ---- */

static PyObject *claim_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords))
{
	PyObject *member, *target;

	if (!PyArg_UnpackTuple(arguments, "QuickClaim", 2, 2, &member, &target))
		return NULL;

	struct claim *claim = as_claim(PyType_GenericAlloc(type, 0));

	if (!claim)
		return NULL;
	claim->member = new_reference(member);
	claim->target = new_reference(target);
	claim->result.size = sizeof(claim->result);
	CDS_INIT_LIST_HEAD(&claim->link);
	return &claim->head;
}

/* The target's data, as new bytes. A plain string is the usual one, and is spared the call. */
static PyObject *encode_target(PyObject *target, unsigned *kind)
{
	if (PyUnicode_CheckExact(target)) {
		*kind = DOMLOCK_SITE;
		return PyUnicode_AsEncodedString(target, NULL, "surrogateescape");
	}

	PyObject *pair = PyObject_CallFunctionObjArgs(python_encode, target, NULL), *data;

	data = pair && PyArg_ParseTuple(pair, "SI", &data, kind) ? new_reference(data) : NULL;
	Py_XDECREF(pair);
	return data;
}

static PyObject *claim_take(PyObject *self, PyObject *Py_UNUSED(none))
{
	struct claim *claim = as_claim(self);
	unsigned kind;
	domlock *dl;
	PyObject *data = encode_target(claim->target, &kind);

	if (!data || !read_handle(claim->member, &dl)) {
		Py_XDECREF(data);
		return NULL;
	}

	struct domlock_target target = {PyBytes_AsString(data), (size_t)PyBytes_Size(data), kind};
	struct domlock_request request = {.size = sizeof(request), .targets = &target, .count = 1};
	bool is_granted = library_acquire_any(dl, &request, &claim->result) == 0;

	if (is_granted)
		cds_list_move(&claim->link, &live);
	Py_DECREF(data);
	return PyBool_FromLong(is_granted);
}

static PyObject *claim_copy_result(PyObject *self, PyObject *Py_UNUSED(none))
{
	const struct domlock_result *result = &as_claim(self)->result;

	return PyBytes_FromStringAndSize((const char *)result, sizeof(*result));
}

static PyObject *claim_release(PyObject *self, PyObject *Py_UNUSED(none))
{
	struct claim *claim = as_claim(self);
	domlock *dl;

	if (!read_handle(claim->member, &dl))
		return NULL;

	int code = library_release(dl, claim->result.permit);

	if (code == 0)
		cds_list_del_init(&claim->link);
	return PyLong_FromLong(code);
}

static PyObject *claim_forget(PyObject *self, PyObject *Py_UNUSED(none))
{
	cds_list_del_init(&as_claim(self)->link);
	return new_reference(Py_None);
}

static PyObject *claim_abandon(PyObject *self, PyObject *Py_UNUSED(none))
{
	struct claim *claim = as_claim(self);
	domlock *dl;

	if (!read_handle(claim->member, &dl))
		return NULL;
	if (is_live(claim))
		library_release(dl, claim->result.permit);
	return claim_forget(self, NULL);
}

/* Runs while any exception may be on its way, and must leave that as it is. */
static void release_leaked(struct claim *claim)
{
	PyObject *type, *value, *traceback;
	domlock *dl;

	cds_list_del_init(&claim->link);
	PyErr_Fetch(&type, &value, &traceback);
	if (read_handle(claim->member, &dl)) {
		library_release(dl, claim->result.permit);
		PyErr_WarnFormat(PyExc_RuntimeWarning, 1,
		                 "the permit for %R was garbage-collected while held, "
		                 "and has been released; use it in a `with` block",
		                 claim->target);
	}
	if (PyErr_Occurred())
		PyErr_WriteUnraisable(claim->target);
	PyErr_Restore(type, value, traceback);
}

static void claim_dealloc(PyObject *self)
{
	struct claim *claim = as_claim(self);
	PyTypeObject *type = Py_TYPE(self);

	if (is_live(claim))
		release_leaked(claim);
	Py_DECREF(claim->member);
	Py_DECREF(claim->target);
	PyObject_Free(self);
	Py_DECREF(type);
}

static PyObject *get_live(PyObject *self, void *Py_UNUSED(closure))
{
	return PyBool_FromLong(is_live(as_claim(self)));
}

static PyObject *get_targets(PyObject *self, void *Py_UNUSED(closure))
{
	return PyTuple_Pack(1, as_claim(self)->target);
}

static PyObject *get_request(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure))
{
	return new_reference(Py_None);
}

/* A claim has its result's fields, and so can stand for it. */
static PyObject *get_result(PyObject *self, void *Py_UNUSED(closure))
{
	return new_reference(self);
}

static PyMethodDef claim_methods[] = {
	{"take", claim_take, METH_NOARGS, NULL},
	{"copy_result", claim_copy_result, METH_NOARGS, NULL},
	{"release", claim_release, METH_NOARGS, NULL},
	{"forget", claim_forget, METH_NOARGS, NULL},
	{"abandon", claim_abandon, METH_NOARGS, NULL},
	{0},
};

static PyMemberDef claim_members[] = {
	{"member", T_OBJECT_EX, offsetof(struct claim, member), READONLY, NULL},
	{"permit", T_ULONGLONG, offsetof(struct claim, result.permit), READONLY, NULL},
	{"token", T_ULONGLONG, offsetof(struct claim, result.token), READONLY, NULL},
	{"waited_ns", T_LONGLONG, offsetof(struct claim, result.waited_ns), READONLY, NULL},
	{"index", T_UINT, offsetof(struct claim, result.index), READONLY, NULL},
	{"previous", T_UINT, offsetof(struct claim, result.previous), READONLY, NULL},
	{0},
};

static PyGetSetDef claim_properties[] = {
	{.name = "live", .get = get_live},
	{.name = "targets", .get = get_targets},
	{.name = "request", .get = get_request},
	{.name = "result", .get = get_result},
	{0},
};

static PyType_Slot claim_slots[] = {
	{Py_tp_new, (void *)claim_new},   {Py_tp_dealloc, (void *)claim_dealloc},
	{Py_tp_methods, claim_methods},   {Py_tp_members, claim_members},
	{Py_tp_getset, claim_properties}, {0},
};

static PyType_Spec claim_spec = {
	.name = "_domlock.QuickClaim",
	.basicsize = sizeof(struct claim),
	.flags = Py_TPFLAGS_DEFAULT,
	.slots = claim_slots,
};

/* ---- The module ---- */

/* The type is to be had only from here, so no claim can call the library before it is known. */
static PyObject *module_bind(PyObject *Py_UNUSED(module), PyObject *arguments)
{
	PyObject *acquire_any, *release, *encode;

	if (!PyArg_UnpackTuple(arguments, "bind", 3, 3, &acquire_any, &release, &encode))
		return NULL;
	python_encode = new_reference(encode);
	library_acquire_any = PyLong_AsVoidPtr(acquire_any);
	library_release = PyLong_AsVoidPtr(release);
	return PyErr_Occurred() ? NULL : PyType_FromSpec(&claim_spec);
}

static PyObject *module_abandon_all(PyObject *Py_UNUSED(module), PyObject *member)
{
	struct claim *claim, *next;
	domlock *dl;

	if (!read_handle(member, &dl))
		return NULL;
	cds_list_for_each_entry_safe (claim, next, &live, link) {
		if (claim->member == member) {
			cds_list_del_init(&claim->link);
			library_release(dl, claim->result.permit);
		}
	}
	return new_reference(Py_None);
}

static PyObject *module_forget_all(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
	while (!cds_list_empty(&live))
		cds_list_del_init(live.next);
	return new_reference(Py_None);
}

static PyMethodDef module_functions[] = {
	{"bind", module_bind, METH_VARARGS, NULL},
	{"abandon_all", module_abandon_all, METH_O, NULL},
	{"forget_all", module_forget_all, METH_NOARGS, NULL},
	{0},
};

static PyModuleDef definition = {
	.m_base = PyModuleDef_HEAD_INIT,
	.m_name = "_domlock",
	.m_doc = "The optional C part of the package domlock. _domlock.pyi describes it.",
	.m_size = -1,
	.m_methods = module_functions,
};

PyMODINIT_FUNC PyInit__domlock(void);

PyMODINIT_FUNC PyInit__domlock(void)
{
	if (!(handle_name = PyUnicode_InternFromString("handle_or_none")) ||
	    !(value_name = PyUnicode_InternFromString("value")))
		return NULL;

	PyObject *module = PyModule_Create(&definition);

	if (module && PyModule_AddStringConstant(module, "VERSION", PACKAGE_VERSION) < 0)
		Py_CLEAR(module);
	return module;
}
