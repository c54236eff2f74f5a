# `make compat` tests today's build against each release, which it builds from git history.
# To add a release, add a line with its commit.
releases =
releases += 6318e9a4ad1a # 1.0.0

COMPAT_MAY_SKIP = yes

compat_tests = \
	tests/compat/test_chaos.py \
	tests/compat/test_programs.py \
	tests/compat/test_table.py
EXTRA_DIST += $(compat_tests) \
	tests/compat/build-release.sh tests/compat/conftest.py tests/compat/suites

PHONY += compat soak-compat clean-compat
if HAVE_HISTORY
compat: all $(chaos_programs) $(releases:%=compat/%/stamp)
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) DOMLOCK_RELEASES='$(releases)' \
		DOMLOCK_MAY_SKIP='$(COMPAT_MAY_SKIP)' \
		$(PYTHON) -m pytest -v -rs -p no:cacheprovider $(compat_tests:%=$(srcdir)/%)
else
compat:
	@echo 'compat: skipped, as these sources have no git history to build a release from'
	@test '$(COMPAT_MAY_SKIP)' = yes
endif

compat/%/stamp: tests/compat/build-release.sh tests/compat/suites
	+$(AM_V_GEN)$(srcdir)/tests/compat/build-release.sh $* $(@D) && touch $@

compat/%/library/libdomlock.so.0: tests/compat/build-release.sh
	+$(AM_V_GEN)$(srcdir)/tests/compat/build-release.sh --peer $* $(@D)

# As many kills for each release as `make soak` has. Each library makes the table for half of them.
soak-compat: $(chaos_programs) $(releases:%=compat/%/library/libdomlock.so.0)
	export CHAOS_KILLS=$$(($(SOAK_KILLS) / 2)) CHAOS_SEED=$(soak_seed); \
	today='$(abs_builddir)/.libs/libdomlock.so.0'; \
	for release in $(releases:%='$(abs_builddir)/compat/%/library/libdomlock.so.0'); do \
		LD_PRELOAD=$$release CHAOS_OTHER_LIBRARY=$$today $< && \
		LD_PRELOAD=$$today CHAOS_OTHER_LIBRARY=$$release $< || exit; \
	done

clean-local: clean-compat
clean-compat:
	rm -rf compat
