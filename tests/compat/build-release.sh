#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: build-release.sh COMMIT DIRECTORY, in today's build tree
# Builds a release from git history, and leaves it in two states:
#
#   DIRECTORY/released  its domlockctl and libdomlock
#   DIRECTORY/upgraded  its whole tree, with today's libraries in place of its own
#
# Or: build-release.sh --peer COMMIT DIRECTORY [CONFIGURE-OPTION...]
# Leaves its whole tree as DIRECTORY/tree, and its domlockctl and libdomlock in DIRECTORY.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
today=$PWD

# unpack COMMIT DIRECTORY: leaves the release's sources in DIRECTORY/upgraded, and goes there.
unpack() {
	rm -rf "$2"
	mkdir -p "$2/upgraded"
	cd "$2/upgraded"
	if ! git -C "$here/../.." archive --output="$PWD/../source.tar" "$1"; then
		echo "compat: cannot read release $1; a shallow clone needs git fetch --unshallow" >&2
		exit 1
	fi
	tar -xf ../source.tar
}

# build TARGETS CONFIGURE-OPTION...
build() {
	targets=$1
	shift
	# Nothing is installed, and the prefix keeps it from finding what may be under /usr/local.
	# shellcheck disable=SC2086 # one argument per target
	if ! {
		autoreconf --install &&
			CONFIG_SHELL=/bin/sh ./configure --prefix="$PWD/../nowhere" --disable-static \
				--disable-dependency-tracking "$@" &&
			make $targets
	} >../build.log 2>&1; then
		cat ../build.log >&2
		exit 1
	fi
}

if [ "$1" = --peer ]; then
	unpack "$2" "$3"
	shift 3
	build all --disable-zookeeper "$@"
	cd ..
	mv upgraded tree
	cp tree/tools/.libs/domlockctl tree/.libs/libdomlock.so.0 .
	exit
fi

# The suites that are programs, and what the others run.
programs="$(grep -E '^[^#.]+$' "$here/suites")
	tests/cli/member tests/java/holder tests/java/out/stamp tests/zookeeper/member"

unpack "$1" "$2"
build "all $programs" CFLAGS=-O2 --enable-java --enable-python --enable-zookeeper
mkdir ../released
cp .libs/libdomlock.so.0 tools/.libs/domlockctl ../released

# As an upgrade would. With its own gone, no search path can lead a program back to them.
for library in .libs/lib*.so.*.*.*; do
	ln -sf "$today/${library%.*.*}" "$library"
done
