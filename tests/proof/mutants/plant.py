# SPDX-License-Identifier: MIT
"""Usage: plant.py TREE [FAULT...]

Plants faults in TREE, a configured copy of the source, one at a time. Each
fault's test must pass without it and fail with it.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from string import Template

from faults import FAULTS, Fault


def closing_bracket(text: str, opening: int) -> int:
    depth = 0
    for at in range(opening, len(text)):
        depth += (text[at] == "(") - (text[at] == ")")
        if depth == 0:
            return at
    raise ValueError(f"no bracket closes {text[opening:opening + 40]!r}")


def with_wrong_calls(body: str, fault: Fault) -> str:
    for found in reversed(list(re.finditer(rf"\b{fault.callee}\(", body))):
        end = closing_bracket(body, found.end() - 1)
        wrong = Template(fault.wrong).substitute(
            call=body[found.start():end + 1], arguments=body[found.end():end])
        body = body[:found.start()] + wrong + body[end + 1:]
    return body


def planted(tree: Path, fault: Fault) -> dict[Path, str]:
    """The files that the fault changes, and their text with it."""
    changed: dict[Path, str] = {}
    for caller in fault.callers.split():
        # clang-format puts a function's braces, and no others, at the start of a line.
        definition = re.compile(rf"\b{caller}\([^;{{}}]*\n\{{\n(.*?)\n\}}\n", re.DOTALL)
        count = 0
        for path in tree.glob("src/**/*.[ch]"):
            text = changed.get(path) or path.read_text()
            found = definition.search(text)
            if found and (body := with_wrong_calls(found[1], fault)) != found[1]:
                changed[path] = text[:found.start(1)] + body + text[found.end(1):]
                count += 1
        if count != 1:
            sys.exit(f"{fault.name}: {count} functions named {caller} call {fault.callee}; "
                     "update faults.py")
    return changed


def write_all(texts: dict[Path, str]) -> None:
    for path, text in texts.items():
        path.write_text(text)


def run_test(tree: Path, program: str, test: str) -> str:
    """Builds the program, and returns what it prints for that one test."""
    build = subprocess.run(["make", "-s", program], cwd=tree, text=True, capture_output=True)
    if build.returncode:
        sys.exit(f"{build.stderr}cannot build {program} in {tree}")
    return subprocess.run([tree / program, test], env=dict(os.environ, DOMLOCK_STEP_LONG="1"),
                          text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def is_caught(tree: Path, fault: Fault) -> bool:
    faulty = planted(tree, fault)
    original = {path: path.read_text() for path in faulty}
    write_all(faulty)
    try:
        output = run_test(tree, fault.program, fault.test)
    finally:
        write_all(original)

    caught = (f"not ok 1 - {fault.test}" in output.splitlines()
              and re.search(fault.complaint, output) is not None)
    print(f"{'caught' if caught else 'MISSED'}: {fault.name}, by {fault.test}", flush=True)
    if not caught:
        print(f"Expected a failure with {fault.complaint!r}, and got:\n{output}", flush=True)
    return caught


def main(tree: Path, names: list[str]) -> int:
    if unknown := set(names) - {fault.name for fault in FAULTS}:
        sys.exit(f"no such fault: {', '.join(sorted(unknown))}")
    faults = [fault for fault in FAULTS if fault.name in names or not names]

    for fault in faults:
        planted(tree, fault)
    for program, test in sorted({(fault.program, fault.test) for fault in faults}):
        output = run_test(tree, program, test)
        if f"ok 1 - {test}" not in output.splitlines():
            sys.exit(f"{output}{test} must pass, and not skip, before a fault is planted")

    caught = sum(is_caught(tree, fault) for fault in faults)
    print(f"{caught} of {len(faults)} planted faults were caught")
    return caught != len(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]) if sys.argv[1:] else __doc__)
