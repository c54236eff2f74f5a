EXTRA_DIST += bootstrap .ci/cross .ci/lint .ci/run .clang-format .clang-tidy .flake8 \
	.ci/emulate .ci/guest-init .ci/guest-summary .ci/sysroot.sh tests/support/summary.sh

lint_checks = lint-format lint-includes \
	lint-shell lint-python lint-types lint-man lint-warnings lint-tidy
PHONY += lint $(lint_checks) every-program clean-lint
lint: $(lint_checks)
lint-tidy: lint-warnings
$(lint_checks): lint-%:
	+$(AM_V_GEN)$(srcdir)/.ci/lint $* .

every-program: all $(check_LTLIBRARIES) $(check_PROGRAMS) $(EXTRA_PROGRAMS)

CROSS_TESTS = $(text_tests) $(core_tests) tests/proof/chaos/test_chaos
ARM64_SECONDS = 1800

cross_builds = cross-arm64 cross-i386
PHONY += cross $(cross_builds) check-arm64 clean-cross
cross: $(cross_builds)
$(cross_builds): cross-%:
	+$(AM_V_GEN)$(srcdir)/.ci/cross $* .
check-arm64: cross-arm64
	$(AM_V_GEN)$(srcdir)/.ci/emulate . $(ARM64_SECONDS) $(CROSS_TESTS)

clean-local: clean-lint clean-cross
clean-cross:
	rm -rf cross
clean-lint:
	rm -rf lint
