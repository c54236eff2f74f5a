# The packages, installed where no other domlock is.
EXTRA_DIST += \
	debian/changelog \
	debian/clean \
	debian/control \
	debian/copyright \
	debian/domlock-service.domlock-save.service \
	debian/domlock-service.domlock-save.timer \
	debian/domlock-service.domlock.service \
	debian/domlock-service.examples \
	debian/domlock-service.install \
	debian/domlock-service.postrm \
	debian/domlock-service.sysusers \
	debian/domlockctl.install \
	debian/libdomlock-dev.install \
	debian/libdomlock-zk0.install \
	debian/libdomlock0.install \
	debian/not-installed \
	debian/python3-domlock.install \
	debian/rules \
	debian/source/format \
	debian/source/options

package_tests = \
	tests/packages/test_debian.py \
	tests/packages/test_units.py \
	tests/packages/test_wheel.py \
	tests/packages/test_sharing.py
EXTRA_DIST += $(package_tests) \
	tests/packages/Hold.java tests/packages/conftest.py tests/packages/hold.py \
	tests/packages/machine.py tests/packages/roots.py

PHONY += check-packages
check-packages: bindings/java/domlock-$(VERSION)-standalone.jar
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) dist-gzip
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) JDK='$(JDK)' PYTHONPATH='$(abs_srcdir)/tests/install' \
		$(PYTHON) -m pytest -v -p no:cacheprovider $(PACKAGE_TEST_FLAGS) \
		$(package_tests:%=$(srcdir)/%)
