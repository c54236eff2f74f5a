# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154
# Debian's packages for another machine. The caller sets $architecture, and $work to keep them in.

# foreign apt-get|apt-cache ARGUMENT...
# An apt with the system's sources but its own state, which believes that nothing is installed.
foreign() {
	"$1" -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
		-o Dir::State="$work/apt" -o Dir::State::status="$work/apt/status" \
		-o Dir::Cache="$work/apt" "${@:2}"
}

# unpack DIRECTORY PACKAGE_FILE...
unpack() {
	for package in "${@:2}"; do
		dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$1"
	done
}
