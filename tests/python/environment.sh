#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs a command so that Python finds the tree's binding, and the binding $DOMLOCK_BUILD's library
# and extension.
set -eu

tree=$(cd "$(dirname "$0")/../.." && pwd)
export PYTHONPATH="$tree/bindings/python:$tree/examples:$tree/tests/install:$tree/tests/python"
PYTHONPATH="$PYTHONPATH:$DOMLOCK_BUILD/bindings/python"
export DOMLOCK_LIBRARY="$DOMLOCK_BUILD/.libs/libdomlock.so"

# ASan must be loaded ahead of Python, which does not free everything at exit.
asan=$(ldd "$DOMLOCK_LIBRARY" | awk '$1 ~ /asan/ { print $3 }')
if [ -n "$asan" ]; then
	export LD_PRELOAD="$asan" ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0"
fi
exec "$@"
