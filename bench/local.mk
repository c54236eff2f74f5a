# -no-install links a real program, not libtool's wrapper script, to the shared library.
check_PROGRAMS += bench/probe
bench_probe_SOURCES = \
	bench/probes/bundle.c \
	bench/probes/calls.c \
	bench/probes/crawl.c \
	bench/probes/fetch.c \
	bench/probes/handover.c \
	bench/probes/idle.c \
	bench/probes/isolate.c bench/probes/isolate.h \
	bench/probes/kernel_peers.c \
	bench/probes/leases.c \
	bench/probes/lessons.c bench/probes/lessons.h \
	bench/probes/line.c \
	bench/probes/main.c bench/probes/probe.h bench/probes/peer.h \
	bench/probes/memory_peers.c \
	bench/probes/names.c bench/probes/names.h \
	bench/probes/paced.c \
	bench/probes/process.c bench/probes/process.h \
	bench/probes/quota.c \
	bench/probes/redis_peer.c \
	bench/probes/reports.c \
	bench/probes/requests.c bench/probes/requests.h \
	bench/probes/settings.c \
	bench/probes/sites.c \
	bench/probes/slots.c bench/probes/slots.h \
	bench/probes/submit.c \
	bench/probes/table.c bench/probes/table.h \
	bench/probes/team.c bench/probes/team.h \
	bench/probes/throughput.c \
	bench/probes/turns.c
bench_probe_CPPFLAGS = $(AM_CPPFLAGS) $(HIREDIS_CFLAGS)
bench_probe_LDADD = libdomlock.la $(HIREDIS_LIBS) -ldl -lm
bench_probe_LDFLAGS = -no-install

bench_programs = bench/probe$(EXEEXT)
if ZOOKEEPER
bench_programs += bench/zookeeper$(EXEEXT)
endif

# The latest release is a peer. It is built as today's library is, so that only the code differs.
# Without its commit, as in a tarball or a shallow clone, the driver reports its rows as skipped.
bench_release = bench/release/libdomlock.so.0
$(bench_release): tests/compat/build-release.sh tests/compat/local.mk
	+$(AM_V_GEN)commit=$(lastword $(releases)); \
	if git -C $(srcdir) cat-file -e $$commit 2>/dev/null; then \
		$(srcdir)/tests/compat/build-release.sh --peer $$commit $(@D) \
			CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)'; \
	fi

# $(PWD) is where make was called, also under -C, and so what a relative path in a flag means.
bench_driver = cd '$(PWD)' && PYTHONPATH='$(abs_srcdir)/bench' \
	exec $(PYTHON) -B -m driver --build '$(abs_builddir)'

PHONY += bench bench-publish clean-bench
bench: all $(python_extension) $(bench_programs) $(bench_release)
	@$(bench_driver) $(BENCH_FLAGS)
bench-publish:
	@$(bench_driver) --publish '$(abs_srcdir)/docs' $(BENCH_FLAGS)

bench_tests = tests/bench/test_driver.py tests/bench/test_fleet.py \
	tests/bench/test_limited_sites.py tests/bench/test_probes.py
TESTS += $(bench_tests)
EXTRA_DIST += bench/adapters.py bench/duel.py bench/limited_sites.py bench/quotas.py \
	bench/saving.py bench/probes/Probe.java $(bench_tests) \
	$(wildcard $(srcdir)/bench/driver/*.py $(srcdir)/bench/fleet/*.py)
CLEANFILES += bench/results.json

clean-local: clean-bench
clean-bench:
	rm -rf bench/release bench/pyrate-limiter newest
