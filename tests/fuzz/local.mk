# `make fuzz` runs each target under libFuzzer, AddressSanitizer and UBSan. A target NAME
# is tests/fuzz/NAME.c and, if it has one, NAME.dict. To add one, add a line here.
fuzz_targets =
fuzz_targets += answer
fuzz_targets += duration
fuzz_targets += retry_after
fuzz_targets += rules
fuzz_targets += saved
fuzz_targets += table
fuzz_targets += target

FUZZ_CC = clang
FUZZ_SECONDS = 30

fuzz_flags = -std=c11 -pthread -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
fuzz_sources = $(core_sources) $(libdomlock_la_SOURCES) tests/text/system_sites.c
fuzz_objects = $(patsubst %.c,fuzzers/%.o,$(filter %.c,$(fuzz_sources)))
fuzz_headers = $(filter %.h,$(fuzz_sources)) include/domlock.h tests/fuzz/fuzz.h
fuzz_runs = $(fuzz_targets:%=fuzz-%)

EXTRA_DIST += tests/fuzz/fuzz.h $(fuzz_targets:%=tests/fuzz/%.c) \
	$(wildcard $(srcdir)/tests/fuzz/*.dict)

fuzzers/%.o: %.c $(fuzz_headers)
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	$(FUZZ_CC) $(DEFS) $(test_cppflags) $(fuzz_flags) -fsanitize=fuzzer-no-link -c -o $@ $<

$(fuzz_targets:%=fuzzers/%): fuzzers/%: fuzzers/tests/fuzz/%.o $(fuzz_objects)
	$(AM_V_CCLD)$(FUZZ_CC) $(fuzz_flags) -fsanitize=fuzzer -o $@ $^ $(CORE_LIBS)

fuzz_table_parts = \
	tests/fuzz/contents.c tests/fuzz/contents.h \
	tests/fuzz/specimen.c tests/fuzz/specimen.h \
	tests/fuzz/visitors.c tests/fuzz/visitors.h
fuzz_table_objects = $(patsubst %.c,fuzzers/%.o,$(filter %.c,$(fuzz_table_parts)))
fuzzers/table: $(fuzz_table_objects)
fuzzers/tests/fuzz/table.o $(fuzz_table_objects): $(filter %.h,$(fuzz_table_parts))

# The corpus is kept between runs. An input that fails is left as fuzzers/NAME-crash-*.
PHONY += fuzz $(fuzz_runs) clean-fuzz
fuzz: $(fuzz_runs)
$(fuzz_runs): fuzz-%: fuzzers/%
	$(AM_V_at)$(MKDIR_P) $<.corpus
	$< $<.corpus -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$<- \
		-verbosity=0 -print_funcs=0 -print_final_stats=1 \
		$(addprefix -dict=,$(wildcard $(srcdir)/tests/fuzz/$*.dict))

clean-local: clean-fuzz
clean-fuzz:
	rm -rf fuzzers

# The targets also run in `make check`, on seeded inputs.
seeded_tests = \
	tests/fuzz/seeded_answer \
	tests/fuzz/seeded_duration \
	tests/fuzz/seeded_retry_after \
	tests/fuzz/seeded_rules \
	tests/fuzz/seeded_saved \
	tests/fuzz/seeded_table \
	tests/fuzz/seeded_target
check_PROGRAMS += $(seeded_tests)
TESTS += $(seeded_tests)
seeded_cppflags = $(test_cppflags) -DDICTIONARIES='"$(abs_srcdir)/tests/fuzz"'

tests_fuzz_seeded_answer_SOURCES = tests/fuzz/seeded.c tests/fuzz/answer.c \
	$(libdomlock_la_SOURCES)
tests_fuzz_seeded_answer_CPPFLAGS = $(seeded_cppflags)
tests_fuzz_seeded_answer_LDADD = $(text_test_libs)
tests_fuzz_seeded_duration_SOURCES = tests/fuzz/seeded.c tests/fuzz/duration.c
tests_fuzz_seeded_duration_CPPFLAGS = $(seeded_cppflags)
tests_fuzz_seeded_duration_LDADD = $(text_test_libs)
tests_fuzz_seeded_retry_after_SOURCES = tests/fuzz/seeded.c tests/fuzz/retry_after.c
tests_fuzz_seeded_retry_after_CPPFLAGS = $(seeded_cppflags)
tests_fuzz_seeded_retry_after_LDADD = $(text_test_libs)
tests_fuzz_seeded_rules_SOURCES = tests/fuzz/seeded.c tests/fuzz/rules.c
tests_fuzz_seeded_rules_CPPFLAGS = $(seeded_cppflags)
tests_fuzz_seeded_rules_LDADD = $(text_test_libs)
tests_fuzz_seeded_saved_SOURCES = tests/fuzz/seeded.c tests/fuzz/saved.c $(libdomlock_la_SOURCES)
tests_fuzz_seeded_saved_CPPFLAGS = $(seeded_cppflags) -DROUNDS=2000
tests_fuzz_seeded_saved_LDADD = src/libcore.la $(test_libs)
tests_fuzz_seeded_table_SOURCES = tests/fuzz/seeded_table.c tests/fuzz/table.c \
	$(fuzz_table_parts) $(libdomlock_la_SOURCES)
tests_fuzz_seeded_table_CPPFLAGS = $(test_cppflags)
tests_fuzz_seeded_table_LDADD = src/libcore.la $(test_libs)
tests_fuzz_seeded_target_SOURCES = tests/fuzz/seeded.c tests/fuzz/target.c
tests_fuzz_seeded_target_CPPFLAGS = $(seeded_cppflags)
tests_fuzz_seeded_target_LDADD = $(text_test_libs)
