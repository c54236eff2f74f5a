python_sources = \
	bindings/python/LICENSE \
	bindings/python/pyproject.toml \
	bindings/python/setup.cfg \
	bindings/python/domlock/py.typed \
	bindings/python/domlock/__init__.py \
	bindings/python/domlock/_acquiring.py \
	bindings/python/domlock/_addresses.py \
	bindings/python/domlock/_answer.py \
	bindings/python/domlock/_asyncio.py \
	bindings/python/domlock/_claim.py \
	bindings/python/domlock/_convert.py \
	bindings/python/domlock/_crawl_delay.py \
	bindings/python/domlock/_errors.py \
	bindings/python/domlock/_extension.py \
	bindings/python/domlock/_library.py \
	bindings/python/domlock/_manners.py \
	bindings/python/domlock/_member.py \
	bindings/python/domlock/_native.py \
	bindings/python/domlock/_open.py \
	bindings/python/domlock/_page.py \
	bindings/python/domlock/_permit.py \
	bindings/python/domlock/_recent.py \
	bindings/python/domlock/_request.py \
	bindings/python/domlock/_robots.py \
	bindings/python/domlock/_robots_rules.py \
	bindings/python/domlock/_robots_store.py \
	bindings/python/domlock/_status.py \
	bindings/python/domlock/_table.py \
	bindings/python/domlock/_targets.py \
	bindings/python/domlock/_terms.py \
	bindings/python/domlock/_visit.py \
	bindings/python/domlock/_wait.py \
	bindings/python/domlock/aiohttp.py \
	bindings/python/domlock/httpx.py \
	bindings/python/domlock/requests.py \
	bindings/python/domlock/proxy/__init__.py \
	bindings/python/domlock/proxy/__main__.py \
	bindings/python/domlock/proxy/_arguments.py \
	bindings/python/domlock/proxy/_authority.py \
	bindings/python/domlock/proxy/_command.py \
	bindings/python/domlock/proxy/_environment.py \
	bindings/python/domlock/proxy/_exit.py \
	bindings/python/domlock/proxy/_fetch.py \
	bindings/python/domlock/proxy/_gate.py \
	bindings/python/domlock/proxy/_mends.py \
	bindings/python/domlock/proxy/_refusals.py \
	bindings/python/domlock/proxy/_roots.py \
	bindings/python/domlock/proxy/_serve.py \
	bindings/python/domlock/proxy/_server.py \
	bindings/python/domlock/proxy/_url.py \
	bindings/python/domlock/scrapy/__init__.py \
	bindings/python/domlock/scrapy/_crawl.py \
	bindings/python/domlock/scrapy/_engine.py \
	bindings/python/domlock/scrapy/_gate.py \
	bindings/python/domlock/scrapy/_middleware.py \
	bindings/python/domlock/scrapy/_options.py \
	bindings/python/domlock/scrapy/_reactor.py \
	bindings/python/domlock/scrapy/_reports.py \
	bindings/python/domlock/scrapy/_resolver.py \
	bindings/python/domlock/scrapy/_robots.py \
	bindings/python/domlock/scrapy/_twisted.py
EXTRA_DIST += $(python_sources)

# Puts the package in $$copy until the shell ends, because setuptools writes among the sources.
copy_python = copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && \
	(cd $(srcdir)/bindings/python && \
		cp --parents --no-preserve=mode $(python_sources:bindings/python/%=%) "$$copy")

# The optional extension. Python supplies its symbols, and the package the library's.
EXTRA_DIST += bindings/python/_domlock.pyi
if HAVE_PYTHON_HEADERS
python_extension = bindings/python/_domlock.abi3.so
EXTRA_PROGRAMS += bindings/python/_domlock.abi3.so
CLEANFILES += $(python_extension)
bindings_python__domlock_abi3_so_SOURCES = bindings/python/_domlock.c
bindings_python__domlock_abi3_so_CPPFLAGS = $(AM_CPPFLAGS) $(PYTHON_CPPFLAGS) $(URCU_CFLAGS)
bindings_python__domlock_abi3_so_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
bindings_python__domlock_abi3_so_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@
bindings_python__domlock_abi3_so_LDADD =
endif

if ENABLE_PYTHON
python_wheel = bindings/python/domlock-$(VERSION)-py3-none-any.whl
all-local: $(python_wheel) $(python_extension)
CLEANFILES += $(python_wheel)

$(python_wheel): $(python_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && rm -f $(@D)/domlock-*.whl && $(copy_python) && \
	$(PYTHON) -m pip wheel --quiet --no-index --no-deps --no-build-isolation --no-cache-dir \
		--wheel-dir $(@D) "$$copy" && test -f $@
endif
EXTRA_DIST += bench/bindings.py

include tests/python/local.mk
