# -no-install links real programs, not libtool's wrapper scripts.
noinst_PROGRAMS += examples/build_once
examples_build_once_LDADD = libdomlock.la
examples_build_once_LDFLAGS = -no-install

EXTRA_DIST += examples/PoliteClient.java examples/README.md examples/demo.py examples/site_server.py
PHONY += demo

if HAVE_CURL
noinst_PROGRAMS += examples/crawler examples/feed_leader

examples_crawler_SOURCES = \
	examples/crawler.c \
	examples/url_file.c examples/url_file.h \
	examples/web_url.c examples/web_url.h
examples_crawler_CPPFLAGS = $(AM_CPPFLAGS) $(CURL_CFLAGS)
examples_crawler_LDADD = libdomlock.la $(CURL_LIBS)
examples_crawler_LDFLAGS = -no-install

examples_feed_leader_CPPFLAGS = $(AM_CPPFLAGS) $(CURL_CFLAGS)
examples_feed_leader_LDADD = libdomlock.la $(CURL_LIBS)
examples_feed_leader_LDFLAGS = -no-install

demo: examples/crawler$(EXEEXT) tools/domlockctl$(EXEEXT)
	@$(PYTHON) -B $(srcdir)/examples/demo.py $(abs_builddir)
else
demo:
	@echo 'The demo needs libcurl 7.80 or later. Install it and configure again.' >&2; exit 1
endif
