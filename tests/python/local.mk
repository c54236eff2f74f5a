python_tests = \
	tests/python/test_adapters.py \
	tests/python/test_all_of.py \
	tests/python/test_asyncio.py \
	tests/python/test_bench.py \
	tests/python/test_bench_saving.py \
	tests/python/test_docs.py \
	tests/python/test_extension.py \
	tests/python/test_header.py \
	tests/python/test_interrupts.py \
	tests/python/test_layers.py \
	tests/python/test_lifetime.py \
	tests/python/test_package.py \
	tests/python/test_permits.py \
	tests/python/test_proxy.py \
	tests/python/test_proxy_command.py \
	tests/python/test_quotas.py \
	tests/python/test_reports.py \
	tests/python/test_requests.py \
	tests/python/test_robots.py \
	tests/python/test_robots_rules.py \
	tests/python/test_scopes.py \
	tests/python/test_scrapy.py \
	tests/python/test_scrapy_lifetime.py \
	tests/python/test_scrapy_reports.py \
	tests/python/test_scrapy_robots.py \
	tests/python/test_slots.py \
	tests/python/test_start.py \
	tests/python/test_table.py \
	tests/python/test_waiting.py
EXTRA_DIST += $(python_tests) \
	tests/python/clients.py \
	tests/python/conftest.py \
	tests/python/crawling.py \
	tests/python/environment.sh \
	tests/python/fetcher.py \
	tests/python/helpers.py \
	tests/python/proxy_clients/get.go \
	tests/python/proxy_clients/get.js \
	tests/python/proxy_clients/launch.py \
	tests/python/proxy_helpers.py \
	tests/python/spider.py

if ENABLE_PYTHON
TESTS += $(python_tests)
endif

tests/python/%.log: PYTHON := $(SHELL) $(srcdir)/tests/python/environment.sh $(PYTHON)
