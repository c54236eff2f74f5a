# SPDX-License-Identifier: MIT
"""Usage: unstepped.py SOURCE_TREE LIBRARY TEST_STEP

Fails if src/ has a write that no scenario stops at, unless exemptions.py gives a reason.

A write is an atomic store, swap or addition, or a call of a header's function that makes one.
It is stepped if an instruction of it changed the table while some scenario was recorded, so
one that is passed over, fails, or stores what was there already does not count.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from exemptions import EXEMPTIONS

ATOMIC_WRITE = r"shm_put|atomic_(?:store|exchange|fetch_|compare_exchange)\w*"
# clang-format puts a function's braces, and no others, at the start of a line.
FUNCTION = re.compile(r"^\w[^;{}()]*\b(\w+)\([^;{}]*\n\{\n(.*?)\n\}$", re.DOTALL | re.MULTILINE)


class Call(NamedTuple):
    path: Path
    line: int
    caller: str
    callee: str
    subject: str  # the first argument, as far as any bracket

    @property
    def name(self) -> str:
        return f"{self.caller}: {self.callee} {self.subject}".rstrip()


def calls_in(path: Path) -> Iterator[Call]:
    text = re.sub(r"/\*.*?\*/", lambda comment: "\n" * comment[0].count("\n"), path.read_text(),
                  flags=re.DOTALL)
    for function in FUNCTION.finditer(text):
        for call in re.finditer(r"\b(\w+)\((?=\s*&?([^,()]*))", function[2]):
            line = 1 + text.count("\n", 0, function.start(2) + call.start())
            yield Call(path, line, function[1], call[1], call[2].strip())


def find_writes(tree: Path) -> set[Call]:
    calls = [call for path in tree.glob("src/**/*.[ch]") for call in calls_in(path)]
    writes: set[Call] = set()
    found = {call for call in calls if re.fullmatch(ATOMIC_WRITE, call.callee)}
    while found:
        writes |= found
        writers = {call.caller for call in found
                   if call.path.suffix == ".h" and call.name not in EXEMPTIONS}
        found = {call for call in calls if call.callee in writers} - writes
    return writes


def find_stepped(library: str, test_step: str) -> set[tuple[Path, int]]:
    """The lines of the instructions that wrote, and of the calls that those are inlined in."""
    with tempfile.NamedTemporaryFile("r") as addresses:
        run = subprocess.run([test_step], env=dict(os.environ, DOMLOCK_STEP_WRITES=addresses.name),
                             stdout=subprocess.PIPE, text=True)
        if run.returncode:
            sys.exit(f"{run.stdout}{test_step} must pass, and not skip")
        places = subprocess.run(["addr2line", "--inlines", "--exe", library], check=True,
                                input="".join(set(addresses)), stdout=subprocess.PIPE, text=True)
    return {(Path(path).resolve(), int(line))
            for path, line in re.findall(r"^(.*):(\d+)", places.stdout, re.MULTILINE)}


def main(tree: Path, library: str, test_step: str) -> int:
    writes = find_writes(tree)
    stepped = find_stepped(library, test_step)
    unstepped = {call for call in writes if (call.path, call.line) not in stepped}
    problems = [f"{call.path}:{call.line}: no scenario steps {call.name!r}"
                for call in sorted(unstepped) if call.name not in EXEMPTIONS]
    problems += [f"exemptions.py: {name!r} is stepped, or is no more"
                 for name in sorted(EXEMPTIONS.keys() - {call.name for call in unstepped})]
    reasons = Counter(EXEMPTIONS.get(call.name, "have no reason") for call in unstepped)
    print(*problems, f"{len(writes) - len(unstepped):4} writes are stepped",
          *(f"{count:4} {reason}" for reason, count in reasons.most_common()), sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]) if len(sys.argv) == 4 else __doc__)
