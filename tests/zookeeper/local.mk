zookeeper_tests = \
	tests/zookeeper/test_curator.py \
	tests/zookeeper/test_directories.py \
	tests/zookeeper/test_ensemble.py \
	tests/zookeeper/test_faults.py \
	tests/zookeeper/test_permits.py \
	tests/zookeeper/test_run.py \
	tests/zookeeper/test_scopes.py \
	tests/zookeeper/test_throttling.py

EXTRA_DIST += $(zookeeper_tests) \
	tests/zookeeper/CuratorPeer.java \
	tests/zookeeper/conftest.py \
	tests/zookeeper/ensemble.py \
	tests/zookeeper/inspected_server.py \
	tests/zookeeper/leaks.supp \
	tests/zookeeper/peers.py \
	tests/zookeeper/proxy.py \
	tests/zookeeper/zookeeper_server.py

if ZOOKEEPER
TESTS += tests/zookeeper/test_arguments $(zookeeper_tests)
check_PROGRAMS += tests/zookeeper/member tests/zookeeper/test_arguments

tests_zookeeper_member_SOURCES = tests/zookeeper/member.c
tests_zookeeper_member_LDADD = libdomlock-zk.la libdomlock.la

tests_zookeeper_test_arguments_SOURCES = tests/zookeeper/test_arguments.c
tests_zookeeper_test_arguments_CPPFLAGS = $(test_cppflags)
tests_zookeeper_test_arguments_LDADD = libdomlock-zk.la libdomlock.la $(test_libs)
endif
