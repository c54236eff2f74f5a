#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: notice.sh VERSION SUFFIX_LIST. Prints what is inside the bundled library and programs.
set -eu

# part PACKAGE LICENCE WHAT
part() {
	# shellcheck disable=SC2016 # for dpkg-query to expand
	origin=$(dpkg-query --show --showformat '${source:Package}=${source:Version}\n' "$1")
	printf '  %s\n    %s; see %s.copyright\n    source: %s\n' "$3" "$2" "$1" \
		"$(echo "$origin" | sort -u)"
}

# shellcheck source=/dev/null
system=$(. /etc/os-release && echo "$PRETTY_NAME")
digest=$(sha256sum <"$2")

cat <<END
domlock $1 is under the MIT licence; see LICENSE. This build also contains the works
below, unchanged from the packages of $system.

In libdomlock.so.0, and in domlockctl and domlockctl-top where those are included:

END
part libpsl-dev "MIT and BSD-3-Clause" libpsl
part libidn2-dev "LGPL-3.0-or-later and Unicode-DFS-2015" "GNU Libidn2"
part libunistring-dev LGPL-3.0-or-later "GNU libunistring"
part liburcu-dev "LGPL-2.1-only, LGPL-2.1-or-later and MIT" "Userspace RCU (headers only)"
part libxxhash-dev BSD-2-Clause "xxHash (header only)"
part publicsuffix MPL-2.0 "The Public Suffix List"
printf '\nOnly in the programs:\n\n'
part libjansson-dev MIT Jansson
part libcsv-dev LGPL-2.1-or-later libcsv
part libncurses-dev X11 ncurses
cat <<END

The files LGPL-2.1, LGPL-3, GPL-3 (which LGPL-3 supplements) and MPL-2.0 are those licences.

Source

  On that system, \`apt-get source NAME=VERSION\` fetches each source named above. The rest is
  domlock's own source tree, or its source distribution. Whoever passes this build on must
  make both available with it, as the LGPL requires.

Replacing a part

  You may change any part, and reverse-engineer this build to debug such a change.

  To relink with your own build of a library, put its static archive in DIR. In domlock's
  source tree, run:

    autoreconf -i && ./configure LDFLAGS=-LDIR
    make bindings/bundle/libdomlock.so.0 bindings/bundle/domlockctl bindings/bundle/domlockctl-top

  A plain \`make\` instead links them all to shared libraries. To use either libdomlock, put it
  in place of this one. Python also takes its path in DOMLOCK_LIBRARY, and the plain
  domlock.jar uses the system's.

  New tables get the list that was built in from $(basename "$2"), whose SHA-256 is
  ${digest%% *}.
  To use another, set DOMLOCK_SUFFIX_LIST to its path. The list's source form is
  public_suffix_list.dat, which https://publicsuffix.org/list/ publishes.
END
