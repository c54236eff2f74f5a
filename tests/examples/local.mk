example_tests = \
	tests/examples/test_build_once.py \
	tests/examples/test_site_server.py
curl_example_tests = \
	tests/examples/test_crawler.py \
	tests/examples/test_demo.py \
	tests/examples/test_feed_leader.py \
	tests/examples/test_listening.py \
	tests/examples/test_politeness.py \
	tests/examples/test_redirects.py

TESTS += $(example_tests)
if HAVE_CURL
TESTS += $(curl_example_tests)
endif
EXTRA_DIST += $(example_tests) $(curl_example_tests) tests/examples/conftest.py
