check_LTLIBRARIES += tests/proof/chaos/libroles.la
tests_proof_chaos_libroles_la_SOURCES = \
	tests/proof/chaos/hand.c tests/proof/chaos/hand.h \
	tests/proof/chaos/keys.c tests/proof/chaos/keys.h \
	tests/proof/chaos/ledger.c tests/proof/chaos/ledger.h \
	tests/proof/chaos/lessons.c tests/proof/chaos/lessons.h \
	tests/proof/chaos/mixed.c tests/proof/chaos/mixed.h \
	tests/proof/chaos/operator.c tests/proof/chaos/operator.h \
	tests/proof/chaos/pace.c tests/proof/chaos/pace.h \
	tests/proof/chaos/plan.c tests/proof/chaos/plan.h \
	tests/proof/chaos/roles.c tests/proof/chaos/roles.h \
	tests/proof/chaos/seats.c tests/proof/chaos/seats.h \
	tests/proof/chaos/staff.c \
	tests/proof/chaos/values.c \
	tests/proof/chaos/witness.c tests/proof/chaos/witness.h \
	tests/proof/chaos/worker.c
tests_proof_chaos_libroles_la_CPPFLAGS = $(test_cppflags) \
	-DMIXED_MEMBER='"$(abs_builddir)/tests/proof/chaos/mixed_member"'
chaos_libs = tests/proof/chaos/libroles.la tests/core/libfixture.la libdomlock.la $(test_libs) -ldl

# -no-install links real programs, so that LD_PRELOAD does not reach a wrapper script's shell.
chaos_programs = tests/proof/chaos/test_chaos tests/proof/chaos/mixed_member
check_PROGRAMS += $(chaos_programs)
TESTS += tests/proof/chaos/test_chaos

tests_proof_chaos_test_chaos_SOURCES = \
	tests/proof/chaos/room.c tests/proof/chaos/room.h \
	tests/proof/chaos/storm.c tests/proof/chaos/storm.h \
	tests/proof/chaos/test_chaos.c
tests_proof_chaos_test_chaos_CPPFLAGS = $(test_cppflags)
tests_proof_chaos_test_chaos_LDADD = $(chaos_libs)
tests_proof_chaos_test_chaos_LDFLAGS = -no-install
# So that dlsym() finds the calls that release 1.0 lacks.
if STATIC_ONLY
tests_proof_chaos_test_chaos_LDFLAGS += -export-dynamic -Wl,-u,domlock_report,-u,domlock_save
endif

tests_proof_chaos_mixed_member_CPPFLAGS = $(test_cppflags)
tests_proof_chaos_mixed_member_LDADD = $(chaos_libs)
tests_proof_chaos_mixed_member_LDFLAGS = -no-install

# For each of the two storms.
SOAK_KILLS = 50000
soak_seed = $${CHAOS_SEED:-$$(date +%s)}
PHONY += soak
soak: tests/proof/chaos/test_chaos
	CHAOS_KILLS=$(SOAK_KILLS) CHAOS_SEED=$(soak_seed) $<
