# SPDX-License-Identifier: MIT
"""The ctypes declarations say what domlock.h says. The C compiler is the judge."""

import ctypes
import os
import re
import shlex
import subprocess

import pytest
from helpers import without

import domlock
from domlock import _native

STRUCTS = [value for value in vars(_native).values()
           if isinstance(value, type) and value.__base__ is ctypes.Structure]
CONSTANTS = {name: value for name, value in vars(_native).items()
             if name.isupper() and isinstance(value, int)}
CONSTANTS.update({item.name: item.value for item in [*domlock.Reason, *domlock.Ending]})
INTEGERS = "bBhHiIlLqQ"  # ctypes' type codes; lower case is signed


def c_name(struct):
    return "struct domlock" + re.sub("[A-Z]", lambda m: "_" + m[0].lower(), struct.__name__)


def agree(c_type, ctype):
    """Conditions that hold if a C type is passed and stored as a ctypes type is."""
    if ctype is None:
        return [f"__builtin_types_compatible_p({c_type}, void)"]
    value = f"(*(__typeof__({c_type}) *)0)"
    conditions = [f"sizeof({value}) == {ctypes.sizeof(ctype)}"]
    code = getattr(ctype, "_type_", None)
    if isinstance(code, str) and code in INTEGERS:
        conditions.append(f"(({c_type})-1 < 1) == {int(code.islower())}")
    elif ctype is ctypes.c_double:
        conditions.append(f"__builtin_types_compatible_p({c_type}, double)")
    else:
        conditions.append(f"__builtin_classify_type({value}) == __builtin_classify_type((void *)0)")
    if code in STRUCTS:
        conditions.append(f"__builtin_types_compatible_p(__typeof__(*{value}), {c_name(code)})")
    elif isinstance(code, type):
        conditions.append(f"sizeof(*{value}) == {ctypes.sizeof(code)}")
    return conditions


@pytest.fixture
def assert_in_c(source):
    def check(conditions):
        assert conditions
        program = "#include <domlock.h>\n" + "".join(
            f'_Static_assert({condition}, "{condition}");\n' for condition in conditions)
        subprocess.run(
            [*shlex.split(os.environ.get("CC", "cc")), "-fsyntax-only", f"-I{source}/include",
             "-xc", "-"], input=program, text=True, check=True, env=without("LD_PRELOAD"))

    return check


@pytest.mark.parametrize("struct", STRUCTS, ids=c_name)
def test_struct(struct, assert_in_c):
    conditions = [f"sizeof({c_name(struct)}) == {ctypes.sizeof(struct)}"]
    for field, ctype in struct._fields_:
        conditions.append(f"offsetof({c_name(struct)}, {field}) == {getattr(struct, field).offset}")
        conditions += agree(f"__typeof__((({c_name(struct)} *)0)->{field})", ctype)
    assert_in_c(conditions)


def test_constants(assert_in_c):
    assert_in_c([f"DOMLOCK_{name} == {value}" for name, value in CONSTANTS.items()])


def test_prototypes(source, assert_in_c):
    header = (source / "include/domlock.h").read_text()
    conditions = []
    for name, ctypes_types in _native.PROTOTYPES.items():
        returns, parameters = re.search(rf"^(\w[\w *]*?){name}\(([^)]*)\);", header, re.M).groups()
        c_types = [returns, *(re.sub(r"\w+$", "", each) for each in parameters.split(","))]
        assert len(c_types) == len(ctypes_types), name
        for c_type, ctype in zip(c_types, ctypes_types):
            conditions += agree(" ".join(c_type.split()), ctype)
    assert_in_c(conditions)
