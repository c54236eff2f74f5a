#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: build-release.sh COMMIT DIRECTORY, in today's build tree
# Builds a release from git history, and leaves it in two states:
#
#   DIRECTORY/released  its domlockctl and libdomlock
#   DIRECTORY/upgraded  its whole tree, with today's libraries in place of its own
set -eu

here=$(cd "$(dirname "$0")" && pwd)
today=$PWD
commit=$1
rm -rf "$2"
mkdir -p "$2/released" "$2/upgraded"
cd "$2/upgraded"

if ! git -C "$here/../.." archive --output="$PWD/../source.tar" "$commit"; then
	echo "compat: cannot read release $commit; a shallow clone needs git fetch --unshallow" >&2
	exit 1
fi
tar -xf ../source.tar

# The suites that are programs, and what the others run.
programs="$(grep -E '^[^#.]+$' "$here/suites")
	tests/cli/member tests/java/holder tests/java/out/stamp tests/zookeeper/member"

# Nothing is installed, and the prefix keeps it from finding what may be under /usr/local.
# shellcheck disable=SC2086 # one argument per program
if ! {
	autoreconf --install &&
		CONFIG_SHELL=/bin/sh ./configure --prefix="$PWD/../nowhere" CFLAGS=-O2 --disable-static \
			--disable-dependency-tracking --enable-java --enable-python --enable-zookeeper &&
		make all $programs
} >../build.log 2>&1; then
	cat ../build.log >&2
	exit 1
fi

cp .libs/libdomlock.so.0 tools/.libs/domlockctl ../released

# As an upgrade would. With its own gone, no search path can lead a program back to them.
for library in .libs/lib*.so.*.*.*; do
	ln -sf "$today/${library%.*.*}" "$library"
done
