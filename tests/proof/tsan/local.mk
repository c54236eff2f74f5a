# The threaded tests under ThreadSanitizer, in a build tree of their own.
tsan_tests = $(core_tests) tests/proof/chaos/test_chaos tests/proof/containers/test_threads
tsan_flags = -O1 -g -fsanitize=thread
# halt_on_error: a process that is later killed would otherwise keep its report from failing.
# die_after_fork: children of threaded tests open handles, and so start threads.
tsan_options = halt_on_error=1 die_after_fork=0 atexit_sleep_ms=0

EXTRA_DIST += tests/proof/tsan/hints.c tests/proof/tsan/urcu/ref.h

tsan/hints.o: tests/proof/tsan/hints.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(CC) $(core_cppflags) $(AM_CFLAGS) -c -o $@ $<

PHONY += tsan clean-tsan
tsan: tsan/hints.o
	$(AM_V_at)test -e tsan/Makefile || (cd tsan && $(abs_srcdir)/configure --quiet \
		--disable-static --disable-java --disable-python \
		CC='$(CC)' CPPFLAGS='-I$(abs_srcdir)/tests/proof/tsan' \
		CFLAGS='$(tsan_flags)' LDFLAGS='$(tsan_flags)')
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -C tsan $(tsan_tests) \
		CHECK_LIBS='hints.o $(CHECK_LIBS)'
	$(AM_V_at)TSAN_OPTIONS='$(tsan_options)' CK_TIMEOUT_MULTIPLIER=5 VERBOSE=1 \
		$(MAKE) $(AM_MAKEFLAGS) -C tsan check-TESTS TESTS='$(tsan_tests)' \
		check_PROGRAMS= check_LTLIBRARIES=

clean-local: clean-tsan
clean-tsan:
	rm -rf tsan
