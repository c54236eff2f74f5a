# Steps a process through the shipped libdomlock.so. See scenario.h.
check_PROGRAMS += tests/proof/step/test_step
TESTS += tests/proof/step/test_step

tests_proof_step_test_step_SOURCES = \
	tests/proof/step/answers.c tests/proof/step/answers.h \
	tests/proof/step/audit.c tests/proof/step/audit.h \
	tests/proof/step/demand.c tests/proof/step/demand.h \
	tests/proof/step/demand_audit.c tests/proof/step/demand_audit.h \
	tests/proof/step/expect.h \
	tests/proof/step/ledger.c tests/proof/step/ledger.h \
	tests/proof/step/meddlings.c tests/proof/step/meddlings.h \
	tests/proof/step/outcomes.c tests/proof/step/outcomes.h \
	tests/proof/step/party.c tests/proof/step/party.h \
	tests/proof/step/points.c tests/proof/step/points.h \
	tests/proof/step/scenario.c tests/proof/step/scenario.h \
	tests/proof/step/tracee.c tests/proof/step/tracee.h \
	tests/proof/step/verbs.c tests/proof/step/verbs.h \
	tests/proof/step/view.c tests/proof/step/view.h \
	tests/proof/step/world.c tests/proof/step/world.h \
	tests/proof/step/tables.c \
	tests/proof/step/permits.c \
	tests/proof/step/revocations.c \
	tests/proof/step/waiting.c \
	tests/proof/step/batches.c \
	tests/proof/step/races.c \
	tests/proof/step/room.c \
	tests/proof/step/pacing.c \
	tests/proof/step/bundles.c \
	tests/proof/step/quotas.c \
	tests/proof/step/lessons.c \
	tests/proof/step/allowances.c \
	tests/proof/step/hosts.c \
	tests/proof/step/accounts.c \
	tests/proof/step/values.c
# Scenarios leave out the fields that they do not need.
tests_proof_step_test_step_CFLAGS = $(AM_CFLAGS) -Wno-missing-field-initializers
tests_proof_step_test_step_CPPFLAGS = $(test_cppflags)
tests_proof_step_test_step_LDADD = libdomlock.la $(test_libs) -ldl
tests_proof_step_test_step_LDFLAGS = -no-install

# The long form. `make step SCENARIOS="release expire"` runs only those.
PHONY += step
step: tests/proof/step/test_step$(EXEEXT)
	DOMLOCK_STEP_ALL=1 $< $(SCENARIOS)

EXTRA_DIST += tests/proof/step/exemptions.py tests/proof/step/unstepped.py
PHONY += unstepped
unstepped: tests/proof/step/test_step$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/proof/step/unstepped.py $(srcdir) .libs/libdomlock.so $<
