# One non-recursive build. Each folder lists its own files in a local.mk.
ACLOCAL_AMFLAGS = -I build-aux/m4

# psabi: on 32-bit x86, GCC remarks on how vectors are passed and atomics aligned. Neither is in
# the public interface, and a test pins the table's layout.
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings -Wno-psabi $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)

include_HEADERS = include/domlock.h
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
pkgconfig_DATA =
dist_man_MANS =
dist_doc_DATA = LICENSE NEWS
TESTS =
EXTRA_DIST =
CLEANFILES =
PHONY =

include src/text/local.mk
include src/times/local.mk
include src/answer/local.mk
include src/keys/local.mk
include src/rules/local.mk
include src/saved/local.mk
include src/local.mk
include tools/local.mk
include examples/local.mk
include tests/local.mk
include zookeeper/local.mk
include bindings/python/local.mk
include bindings/bundle/local.mk
include bindings/java/local.mk
include tests/java/local.mk
include bench/local.mk
# Tests start in this order. These are many and short, so no CPU is idle at the end.
include tests/cli/local.mk
include docs/local.mk
include abi/local.mk
include .ci/local.mk

.PHONY: $(PHONY)
