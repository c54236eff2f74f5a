# The library's own tests. All but test_kernel run on a clock that they control.
check_LTLIBRARIES += tests/core/libfixture.la tests/core/libfakeclock.la
tests_core_libfixture_la_SOURCES = tests/core/answers.h tests/core/saved.h \
	tests/core/fixture.c tests/core/fixture.h
tests_core_libfixture_la_CPPFLAGS = $(test_cppflags)
tests_core_libfakeclock_la_SOURCES = tests/core/fake_clock.c
tests_core_libfakeclock_la_CPPFLAGS = $(test_cppflags)
fake_clock_libs = tests/core/libfixture.la src/libcore.la tests/core/libfakeclock.la $(test_libs)

core_tests = \
	tests/core/test_all_of \
	tests/core/test_allowance \
	tests/core/test_backoff \
	tests/core/test_crowds \
	tests/core/test_hidden_limits \
	tests/core/test_host_delays \
	tests/core/test_host_program \
	tests/core/test_kernel \
	tests/core/test_layout \
	tests/core/test_line \
	tests/core/test_operator \
	tests/core/test_pacing \
	tests/core/test_permits \
	tests/core/test_quota \
	tests/core/test_reboots \
	tests/core/test_recycling \
	tests/core/test_regrouping \
	tests/core/test_repeats \
	tests/core/test_restoring \
	tests/core/test_room \
	tests/core/test_saving \
	tests/core/test_scopes \
	tests/core/test_shuttle \
	tests/core/test_table \
	tests/core/test_timeline \
	tests/core/test_turns \
	tests/core/test_values
check_PROGRAMS += $(core_tests)
TESTS += $(core_tests)

tests_core_test_all_of_CPPFLAGS = $(test_cppflags)
tests_core_test_all_of_LDADD = $(fake_clock_libs)
tests_core_test_allowance_CPPFLAGS = $(test_cppflags)
tests_core_test_allowance_LDADD = $(fake_clock_libs)
tests_core_test_backoff_CPPFLAGS = $(test_cppflags)
tests_core_test_backoff_LDADD = $(fake_clock_libs)
tests_core_test_crowds_CPPFLAGS = $(test_cppflags)
tests_core_test_crowds_LDADD = $(fake_clock_libs)
tests_core_test_hidden_limits_CPPFLAGS = $(test_cppflags)
tests_core_test_hidden_limits_LDADD = $(fake_clock_libs)
tests_core_test_host_delays_CPPFLAGS = $(test_cppflags)
tests_core_test_host_delays_LDADD = $(fake_clock_libs)
tests_core_test_host_program_CPPFLAGS = $(test_cppflags)
tests_core_test_host_program_LDADD = $(fake_clock_libs) $(URCU_LIBS)
tests_core_test_kernel_CPPFLAGS = $(test_cppflags)
tests_core_test_kernel_LDADD = tests/core/libfixture.la libdomlock.la $(test_libs)
tests_core_test_layout_CPPFLAGS = $(test_cppflags)
tests_core_test_layout_LDADD = $(fake_clock_libs)
tests_core_test_line_CPPFLAGS = $(test_cppflags)
tests_core_test_line_LDADD = $(fake_clock_libs)
tests_core_test_operator_CPPFLAGS = $(test_cppflags)
tests_core_test_operator_LDADD = $(fake_clock_libs)
tests_core_test_pacing_CPPFLAGS = $(test_cppflags)
tests_core_test_pacing_LDADD = $(fake_clock_libs)
tests_core_test_permits_CPPFLAGS = $(test_cppflags)
tests_core_test_permits_LDADD = $(fake_clock_libs)
tests_core_test_quota_CPPFLAGS = $(test_cppflags)
tests_core_test_quota_LDADD = $(fake_clock_libs)
tests_core_test_reboots_CPPFLAGS = $(test_cppflags)
tests_core_test_reboots_LDADD = $(fake_clock_libs)
tests_core_test_recycling_CPPFLAGS = $(test_cppflags)
tests_core_test_recycling_LDADD = $(fake_clock_libs)
tests_core_test_regrouping_CPPFLAGS = $(test_cppflags)
tests_core_test_regrouping_LDADD = $(fake_clock_libs)
tests_core_test_repeats_CPPFLAGS = $(test_cppflags)
tests_core_test_repeats_LDADD = $(fake_clock_libs)
tests_core_test_restoring_CPPFLAGS = $(test_cppflags)
tests_core_test_restoring_LDADD = $(fake_clock_libs)
tests_core_test_room_CPPFLAGS = $(test_cppflags)
tests_core_test_room_LDADD = $(fake_clock_libs)
tests_core_test_saving_CPPFLAGS = $(test_cppflags)
tests_core_test_saving_LDADD = $(fake_clock_libs)
tests_core_test_scopes_CPPFLAGS = $(test_cppflags)
tests_core_test_scopes_LDADD = $(fake_clock_libs)
tests_core_test_shuttle_CPPFLAGS = $(test_cppflags)
tests_core_test_shuttle_LDADD = $(fake_clock_libs)
tests_core_test_table_CPPFLAGS = $(test_cppflags)
tests_core_test_table_LDADD = $(fake_clock_libs)
tests_core_test_timeline_CPPFLAGS = $(test_cppflags)
tests_core_test_timeline_LDADD = $(fake_clock_libs)
tests_core_test_turns_CPPFLAGS = $(test_cppflags)
tests_core_test_turns_LDADD = $(fake_clock_libs)
tests_core_test_values_CPPFLAGS = $(test_cppflags)
tests_core_test_values_LDADD = $(fake_clock_libs)
