install_tests = \
	tests/install/test_abi.py \
	tests/install/test_bootstrap.py \
	tests/install/test_deploy.py \
	tests/install/test_guest_summary.py \
	tests/install/test_header.py \
	tests/install/test_manual.py \
	tests/install/test_version.py
TESTS += $(install_tests)
EXTRA_DIST += $(install_tests) \
	tests/install/header.py tests/install/manual.py tests/install/programs.py

# It builds the project twice more, which takes too long for `make check`.
EXTRA_DIST += tests/install/test_install.py
PHONY += check-install
check-install: all
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) \
		$(PYTHON) -m pytest -v -rs -p no:cacheprovider $(srcdir)/tests/install/test_install.py

EXTRA_DIST += \
	examples/deploy/compose.yaml \
	examples/deploy/crawler.service \
	examples/deploy/domlock-save.service \
	examples/deploy/domlock-save.timer \
	examples/deploy/domlock.rules \
	examples/deploy/domlock.service
