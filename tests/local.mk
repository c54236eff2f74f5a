# Every test speaks TAP, so that the summary counts cases and not programs.
tap_driver = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh --comments
TEST_EXTENSIONS = .py
LOG_DRIVER = $(tap_driver)
PY_LOG_DRIVER = $(tap_driver)
PY_LOG_COMPILER = $(PYTHON) -B $(srcdir)/tests/support/pytest_tap.py
AM_TESTS_ENVIRONMENT = \
	export DOMLOCK_BUILD='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 \
	CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';

EXTRA_DIST += tests/conftest.py tests/support/polling.py tests/support/pytest_tap.py

test_cppflags = $(core_cppflags) -I$(srcdir)/tests $(CHECK_CFLAGS)
test_libs = tests/libsupport.la $(CHECK_LIBS)

check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = \
	tests/support/child.c tests/support/child.h \
	tests/support/runner.c tests/support/runner.h
tests_libsupport_la_CPPFLAGS = $(test_cppflags)

include tests/text/local.mk
include tests/core/local.mk
include tests/examples/local.mk
include tests/proof/local.mk
include tests/fuzz/local.mk
include tests/install/local.mk
include tests/compat/local.mk
include tests/packages/local.mk
