if ZOOKEEPER
include_HEADERS += include/domlock-zk.h
pkgconfig_DATA += zookeeper/domlock-zk.pc

lib_LTLIBRARIES += libdomlock-zk.la
libdomlock_zk_la_SOURCES = \
	zookeeper/cause.c zookeeper/cause.h \
	zookeeper/claim.c zookeeper/claim.h \
	zookeeper/deadline.c zookeeper/deadline.h \
	zookeeper/handle.c \
	zookeeper/names.c zookeeper/names.h \
	zookeeper/recipe.c zookeeper/recipe.h \
	zookeeper/session.c zookeeper/session.h \
	zookeeper/sized.c zookeeper/sized.h \
	zookeeper/sweeper.c zookeeper/sweeper.h
libdomlock_zk_la_CPPFLAGS = $(AM_CPPFLAGS) $(UUID_CFLAGS)
libdomlock_zk_la_LIBADD = libdomlock.la -lzookeeper_mt $(UUID_LIBS)
libdomlock_zk_la_LDFLAGS = -version-info 1:0:1 \
	-Wl,--version-script=$(srcdir)/zookeeper/libdomlock-zk.map
# An archive would not keep its internal names to itself.
libdomlock_zk_la_LIBTOOLFLAGS = --tag=disable-static
EXTRA_libdomlock_zk_la_DEPENDENCIES = zookeeper/libdomlock-zk.map

EXTRA_PROGRAMS += bench/zookeeper
bench_zookeeper_SOURCES = bench/zookeeper.c
bench_zookeeper_LDADD = libdomlock-zk.la libdomlock.la
CLEANFILES += bench/zookeeper
endif

EXTRA_DIST += zookeeper/libdomlock-zk.map bench/CuratorBench.java

include tests/zookeeper/local.mk
