# The pure code of src/answer, keys, rules, times and text, tested with no table.
check_LTLIBRARIES += tests/text/libhelpers.la
tests_text_libhelpers_la_SOURCES = \
	tests/text/rule_checks.c tests/text/rule_checks.h \
	tests/text/system_sites.c tests/text/system_sites.h
tests_text_libhelpers_la_CPPFLAGS = $(test_cppflags)
text_test_libs = tests/text/libhelpers.la src/libcore.la $(test_libs) $(CORE_LIBS)

text_tests = \
	tests/text/test_answers \
	tests/text/test_keys \
	tests/text/test_plain_host \
	tests/text/test_rule_files \
	tests/text/test_rules \
	tests/text/test_scope_rules \
	tests/text/test_shard \
	tests/text/test_times
check_PROGRAMS += $(text_tests) tests/text/print_keys
TESTS += $(text_tests) tests/text/test_key_data.py
EXTRA_DIST += tests/text/test_key_data.py

tests_text_print_keys_CPPFLAGS = $(test_cppflags)
tests_text_print_keys_LDADD = tests/text/libhelpers.la src/libcore.la $(CORE_LIBS)
tests_text_test_answers_CPPFLAGS = $(test_cppflags)
tests_text_test_answers_LDADD = $(text_test_libs)
tests_text_test_keys_CPPFLAGS = $(test_cppflags)
tests_text_test_keys_LDADD = $(text_test_libs)
tests_text_test_plain_host_CPPFLAGS = $(test_cppflags)
tests_text_test_plain_host_LDADD = $(text_test_libs)
tests_text_test_rule_files_CPPFLAGS = $(test_cppflags) \
	-DPOLITE_RULES='"$(abs_srcdir)/examples/polite.rules"'
tests_text_test_rule_files_LDADD = $(text_test_libs)
tests_text_test_rules_CPPFLAGS = $(test_cppflags)
tests_text_test_rules_LDADD = $(text_test_libs)
tests_text_test_scope_rules_CPPFLAGS = $(test_cppflags)
tests_text_test_scope_rules_LDADD = $(text_test_libs)
tests_text_test_shard_CPPFLAGS = $(test_cppflags)
tests_text_test_shard_LDADD = $(text_test_libs)
tests_text_test_times_CPPFLAGS = $(test_cppflags)
tests_text_test_times_LDADD = $(text_test_libs)
