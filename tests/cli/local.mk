cli_tests = \
	tests/cli/test_advice.py \
	tests/cli/test_all_of.py \
	tests/cli/test_changing.py \
	tests/cli/test_ending.py \
	tests/cli/test_every_site.py \
	tests/cli/test_formats.py \
	tests/cli/test_history.py \
	tests/cli/test_key_names.py \
	tests/cli/test_key_room.py \
	tests/cli/test_learnt.py \
	tests/cli/test_lists.py \
	tests/cli/test_quotas.py \
	tests/cli/test_report.py \
	tests/cli/test_report_curl.py \
	tests/cli/test_run.py \
	tests/cli/test_saving.py \
	tests/cli/test_scopes.py \
	tests/cli/test_seeing.py \
	tests/cli/test_slots.py \
	tests/cli/test_targets.py \
	tests/cli/test_terminal.py \
	tests/cli/test_usage.py \
	tests/cli/test_warnings.py
TESTS += $(cli_tests)
EXTRA_DIST += $(cli_tests) tests/cli/conftest.py tests/cli/driver.py tests/cli/family.py \
	tests/cli/saved-1.state

check_PROGRAMS += tests/cli/member tests/cli/refuse
tests_cli_member_LDADD = libdomlock.la
