# SPDX-License-Identifier: MIT
"""The part of domlock.h that this package uses, under the header's own names."""

from __future__ import annotations

from ctypes import (
    CFUNCTYPE, POINTER, Structure, c_char, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t,
    c_uint32, c_uint64, c_void_p,
)
from typing import Any

FOREVER = -1
NAME_MAX = 255
LABEL_MAX = 63
VALUE_MAX = 4096
WINDOWS_MAX = 3
ALL_MAX = 8
HEADERS_MAX = 65536
COST_MAX = 1_000_000_000
NO_LIMIT = 0xffffffff

SITE, RAW, GROUP = 0, 1, 2
HOST, ADDRESS, TOTAL = 4, 5, 6
PRIORITY_DEFAULT, PRIORITY_LOW, PRIORITY_NORMAL, PRIORITY_HIGH = 0, 1, 2, 3

EXISTING = 1 << 0
EXCLUSIVE = 1 << 1
READ_ONLY = 1 << 2
ANY_OWNER = 1 << 3
EXACT_HOST = 1 << 4
SET_GROUP = 1 << 5
NO_TABLE = 1 << 6
FORCE = 1 << 16
SAME_TABLE = 1 << 17

TOKEN = 1 << 0
BY_TICKET = 1 << 1
WAIT_FOR_ROOM = 1 << 2
ALL = 1 << 3

EPHEMERAL = 1 << 0
IF_VERSION = 1 << 1

SCOPES_TOO = 1 << 1

Name = c_char * (NAME_MAX + 1)
Label = c_char * (LABEL_MAX + 1)


class Options(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("flags", c_uint64),
        ("label", c_char_p),
        ("rules", c_char_p),
        ("rules_length", c_size_t),
        ("rules_origin", c_char_p),
        ("mode", c_uint32),
        ("group", c_uint32),
        ("max_keys", c_uint32),
        ("max_members", c_uint32),
        ("max_leases", c_uint32),
        ("max_places", c_uint32),
        ("max_rules", c_uint32),
        ("max_values", c_uint32),
        ("priority", c_uint64),
        ("slot_timeout_ns", c_int64),
        ("format", c_uint64),
        ("suffix_list", c_char_p),
        ("saved_state", c_char_p),
    ]


class Target(Structure):
    _fields_ = [("data", c_char_p), ("length", c_size_t), ("kind", c_uint32)]


class Window(Structure):
    _fields_ = [("span_ns", c_int64), ("max", c_uint64), ("used", c_uint64)]


class Description(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("gap_ns", c_int64),
        ("interval_ns", c_int64),
        ("limit", c_uint64),
        ("key", Name),
        ("group", Label),
        ("limit_rule", Name),
        ("gap_rule", Name),
        ("interval_rule", Name),
        ("group_rule", Name),
        ("rate_rule", Name),
        ("rate", Window * WINDOWS_MAX),
        ("kind", c_uint64),
        ("gap_factor", c_double),
        ("max_pause_ns", c_int64),
        ("gap_factor_rule", Name),
        ("max_pause_rule", Name),
    ]


class Request(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("targets", POINTER(Target)),
        ("count", c_size_t),
        ("timeout_ns", c_int64),
        ("ttl_ns", c_int64),
        ("flags", c_uint64),
        ("user_data", c_uint64),
        ("priority", c_uint64),
        ("cost", c_uint64),
        ("addresses", POINTER(c_char_p)),
    ]


class Result(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("ticket", c_uint64),
        ("user_data", c_uint64),
        ("permit", c_uint64),
        ("token", c_uint64),
        ("waited_ns", c_int64),
        ("retry_ns", c_int64),
        ("status", c_int32),
        ("index", c_uint32),
        ("reason", c_uint32),
        ("previous", c_uint32),
        ("scope", c_uint64),
        ("window_ns", c_int64),
    ]


class Answer(Structure):
    _fields_ = [
        ("size", c_size_t),
        ("status", c_uint64),
        ("headers", c_char_p),
        ("headers_length", c_size_t),
        ("target", POINTER(Target)),
        ("member", c_uint64),
    ]


class Write(Structure):
    _fields_ = [("size", c_size_t), ("flags", c_uint64), ("version", c_uint64), ("fence", c_uint64)]


class MemberInfo(Structure):
    _fields_ = [
        ("id", c_uint64),
        ("started_unix_ns", c_int64),
        ("pid", c_uint32),
        ("is_self", c_uint32),
        ("label", Label),
    ]


class HolderInfo(Structure):
    _fields_ = [
        ("member", POINTER(MemberInfo)),
        ("held_ns", c_int64),
        ("left_ns", c_int64),
        ("token", c_uint64),
    ]


class Incident(Structure):
    _fields_ = [("unix_ns", c_int64), ("status", c_uint32), ("pid", c_uint32), ("label", Label)]


class KeyInfo(Structure):
    _fields_ = [
        ("name", c_void_p),
        ("name_length", c_size_t),
        ("full_length", c_size_t),
        ("id", c_uint64),
        ("kind", c_uint32),
        ("reason", c_uint32),
        ("limit", c_uint32),
        ("waiting", c_uint32),
        ("gap_ns", c_int64),
        ("interval_ns", c_int64),
        ("delay_ns", c_int64),
        ("delay_left_ns", c_int64),
        ("pause_left_ns", c_int64),
        ("rest_left_ns", c_int64),
        ("grants", c_uint64),
        ("holder_count", c_size_t),
        ("holders", POINTER(POINTER(HolderInfo))),
        ("place_count", c_size_t),
        ("places", c_void_p),
        ("entries", c_uint64),
        ("rate", Window * WINDOWS_MAX),
        ("gap_factor", c_double),
        ("learnt_interval_ns", c_int64),
        ("allowance", c_int64),
        ("allowance_left_ns", c_int64),
        ("failures", c_uint32),
        ("is_cached", c_uint32),
        ("incident", POINTER(Incident)),
    ]


class LabelInfo(Structure):
    _fields_ = [
        ("label", c_char_p),
        ("grants", c_uint64),
        ("refusals", c_uint64),
        ("failures", c_uint64),
    ]


class ValueInfo(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("data", c_void_p),
        ("length", c_size_t),
        ("version", c_uint64),
        ("owner", c_uint64),
    ]


# A visitor here is a generator's send(), which takes one argument. Every Linux ABI lets a callee
# ignore the last one, the context.
Visitor = CFUNCTYPE(c_int, c_void_p)

_handle = c_void_p
_target = POINTER(Target)
_request = POINTER(Request)
_result = POINTER(Result)

# Each call's return type, then its arguments.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "domlock_explain": (c_char_p, c_int),
    "domlock_free": (None, c_void_p),
    "domlock_retry_after": (c_int64, c_char_p, c_int64, c_int64),
    "domlock_parse_duration": (c_int, c_char_p, POINTER(c_int64)),
    "domlock_open": (c_int, c_char_p, POINTER(Options), POINTER(_handle)),
    "domlock_save": (c_int, _handle, c_char_p, c_uint64),
    "domlock_close": (None, _handle),
    "domlock_remove": (c_int, c_char_p, c_uint64),
    "domlock_describe": (c_int, _handle, _target, POINTER(Description)),
    "domlock_list_needs": (c_int, _handle, _target, c_char_p, Visitor, c_void_p),
    "domlock_needs_addresses": (c_int, _handle),
    "domlock_shard": (c_int, _handle, _target, POINTER(c_char_p), c_size_t, POINTER(c_size_t)),
    "domlock_release": (c_int, _handle, c_uint64),
    "domlock_acquire_any": (c_int, _handle, _request, _result),
    "domlock_peek": (c_int, _handle, _target, _result),
    "domlock_renew": (c_int, _handle, c_uint64, c_int64),
    "domlock_holds": (c_int, _handle, c_uint64, POINTER(c_int64)),
    "domlock_submit": (c_int, _handle, _request, POINTER(c_uint64)),
    "domlock_fd": (c_int, _handle),
    "domlock_next_result": (c_int, _handle, _result),
    "domlock_wait": (c_int, _handle, c_uint64, c_int64, _result),
    "domlock_cancel": (c_int, _handle, c_uint64),
    "domlock_shutdown": (c_int, _handle),
    "domlock_pause": (c_int, _handle, _target, c_int64),
    "domlock_resume": (c_int, _handle, _target),
    "domlock_release_and_pause": (c_int, _handle, c_uint64, c_int64),
    "domlock_learn_delay": (c_int, _handle, _target, c_int64, c_int64),
    "domlock_charge": (c_int, _handle, _request, c_uint64),
    "domlock_report": (c_int, _handle, c_uint64, POINTER(Answer)),
    "domlock_forget": (c_int, _handle, _target),
    "domlock_rules_load": (c_int, _handle, c_char_p, c_size_t, c_char_p),
    "domlock_rules_set": (c_int, _handle, c_char_p),
    "domlock_rules_remove": (c_int, _handle, c_char_p),
    "domlock_rules_dump": (c_int, _handle, POINTER(c_char_p)),
    "domlock_rules_differ": (c_int, _handle, c_char_p, c_size_t, c_char_p),
    "domlock_rules_warnings": (
        c_int, _handle, c_char_p, c_size_t, c_char_p, POINTER(c_char_p)),
    "domlock_value_set": (
        c_int, _handle, c_char_p, c_char_p, c_size_t, POINTER(Write), POINTER(c_uint64)),
    "domlock_value_delete": (c_int, _handle, c_char_p, POINTER(Write)),
    "domlock_value_get": (c_int, _handle, c_char_p, c_void_p, POINTER(c_size_t), POINTER(c_uint64)),
    "domlock_list_keys": (c_int, _handle, _target, c_uint64, Visitor, c_void_p),
    "domlock_list_members": (c_int, _handle, Visitor, c_void_p),
    "domlock_list_labels": (c_int, _handle, Visitor, c_void_p),
    "domlock_list_values": (c_int, _handle, Visitor, c_void_p),
}
