AC_PREREQ([2.69])
AC_INIT([domlock], [1.1.0])
AC_CONFIG_SRCDIR([include/domlock.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
AC_SYS_LARGEFILE
LT_INIT([pic-only])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AS_CASE([$host_os], [linux*], [], [AC_MSG_ERROR([domlock needs Linux's robust futexes])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

# The library.
AC_SUBST([CORE_PACKAGES], ["libpsl libidn2"])
PKG_CHECK_MODULES([CORE], [$CORE_PACKAGES])
# The library needs only liburcu's headers, for counts and lists. A test links it.
PKG_CHECK_MODULES([URCU], [liburcu-bp])
CORE_CFLAGS="$CORE_CFLAGS $URCU_CFLAGS"
AC_CHECK_HEADER([unistr.h], [AC_SUBST([UNISTRING_LIBS], [-lunistring])],
	[AC_MSG_ERROR([unistr.h is missing (Debian: libunistring-dev)])])
CORE_LIBS="$CORE_LIBS $UNISTRING_LIBS" # it has no pkg-config file
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h is missing (Debian: libxxhash-dev)])])
AC_ARG_WITH([suffix-list],
	[AS_HELP_STRING([--with-suffix-list=FILE],
		[build this Public Suffix List into the library (default: read libpsl's file)])],
	[], [with_suffix_list=no])
AS_CASE([$with_suffix_list], [no], [],
	[*[[!-+./_~[:alnum:]]]* | [[!/]]*],
	[AC_MSG_ERROR([--with-suffix-list needs an absolute path, without spaces or quotes])],
	[AS_IF([test -f "$with_suffix_list"], [], [AC_MSG_ERROR([$with_suffix_list is not a file])])
	AC_SUBST([SUFFIX_LIST_CPPFLAGS], ["-DBUILT_IN_SUFFIX_LIST='\"$with_suffix_list\"'"])])
AC_SUBST([BUNDLE_SUFFIX_LIST], [/usr/share/publicsuffix/public_suffix_list.dafsa])
AS_IF([test "$with_suffix_list" != no], [BUNDLE_SUFFIX_LIST=$with_suffix_list])

# domlockctl.
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
AC_CHECK_HEADER([csv.h], [AC_SUBST([CSV_LIBS], [-lcsv])],
	[AC_MSG_ERROR([csv.h is missing (Debian: libcsv-dev)])])
PKG_CHECK_MODULES([NCURSES], [ncursesw], [have_ncurses=yes], [have_ncurses=no])
AS_IF([test "$have_ncurses" = no],
	[AC_MSG_WARN([domlockctl top needs ncursesw (Debian: libncurses-dev)])])
AM_CONDITIONAL([HAVE_NCURSES], [test "$have_ncurses" = yes])

# The examples.
PKG_CHECK_MODULES([CURL], [libcurl >= 7.80], [have_curl=yes], [have_curl=no])
AS_IF([test "$have_curl" = no],
	[AC_MSG_WARN([the demo and two examples need libcurl (Debian: libcurl4-openssl-dev)])])
AM_CONDITIONAL([HAVE_CURL], [test "$have_curl" = yes])

# The tests.
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AS_IF([test "$have_check" = no], [AC_MSG_WARN([make check needs libcheck (Debian: check)])])
AS_IF([test "$host" = "$build"], [AC_CHECK_PROGS([MUSL_CC], [musl-gcc])])
AM_CONDITIONAL([HAVE_MUSL], [test -n "$MUSL_CC"])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_ARG_VAR([PYTHON], [a Python with pytest, for the tests])
AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
	[AS_IF(["$ac_path_PYTHON" -c 'import pytest' 2>/dev/null],
		[PYTHON=$ac_path_PYTHON ac_cv_path_PYTHON=$PYTHON ac_path_PYTHON_found=:])],
	[PYTHON=python3], [/usr/bin$PATH_SEPARATOR$PATH])
AM_CONDITIONAL([HAVE_HISTORY], [test -e "$srcdir/.git"])

AM_CONDITIONAL([STATIC_ONLY], [test "$enable_shared" = no])

# The benchmarks.
PKG_CHECK_MODULES([HIREDIS], [hiredis], [HIREDIS_CFLAGS="$HIREDIS_CFLAGS -DHAVE_HIREDIS"], [:])

# The ZooKeeper library.
AC_ARG_ENABLE([zookeeper],
	[AS_HELP_STRING([--enable-zookeeper],
		[build libdomlock-zk (default: if ZooKeeper's C client is installed)])],
	[], [enable_zookeeper=auto])
have_zookeeper=no
AS_IF([test "$enable_zookeeper" != no && test "$enable_shared" = yes],
	[PKG_CHECK_MODULES([UUID], [uuid],
		[AC_CHECK_HEADER([zookeeper/zookeeper.h],
			[AC_CHECK_LIB([zookeeper_mt], [zoo_set_servers_resolution_delay],
				[have_zookeeper=yes])])],
		[:])])
AS_IF([test "$enable_zookeeper:$have_zookeeper" = yes:no],
	[AC_MSG_ERROR([libdomlock-zk needs shared libraries, ZooKeeper's C client (3.7 or later) and libuuid (Debian: libzookeeper-mt-dev uuid-dev)])])
AM_CONDITIONAL([ZOOKEEPER], [test "$have_zookeeper" = yes])
AC_CONFIG_FILES([zookeeper/domlock-zk.pc])

# The Python binding.
AC_ARG_ENABLE([python],
	[AS_HELP_STRING([--disable-python], [do not build or test the Python binding's wheel])])
AS_IF([test "$enable_python" != no], [
	AC_MSG_CHECKING([whether $PYTHON can build the Python binding])
	AS_IF(["$PYTHON" -c 'import sys, setuptools, pip, wheel
sys.exit(sys.version_info < (3, 9) or int(setuptools.__version__.partition(".")@<:@0@:>@) < 61)' \
			2>&AS_MESSAGE_LOG_FD],
		[enable_python=yes],
		[test "$enable_python" = yes],
		[AC_MSG_ERROR([it needs Python 3.9, pip, setuptools 61 and wheel (Debian: python3-pip)])],
		[enable_python=no])
	AC_MSG_RESULT([$enable_python])])
AM_CONDITIONAL([ENABLE_PYTHON], [test "$enable_python" = yes])

# Its optional extension, which is for CPython and relies on the GIL.
AC_MSG_CHECKING([whether $PYTHON has headers for an extension (Debian: libpython3-dev)])
python_include=$("$PYTHON" -c 'import sysconfig; print(sysconfig.get_path("include"))' \
	2>&AS_MESSAGE_LOG_FD)
AC_SUBST([PYTHON_CPPFLAGS], ["-isystem '$python_include'"])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#define Py_LIMITED_API 0x03090000
#include "$python_include/Python.h"
#if PY_VERSION_HEX < Py_LIMITED_API || defined Py_GIL_DISABLED || defined PYPY_VERSION
#error "this Python cannot load the extension"
#endif
]])], [have_python_headers=yes], [have_python_headers=no])
AC_MSG_RESULT([$have_python_headers])
AM_CONDITIONAL([HAVE_PYTHON_HEADERS], [test "$have_python_headers" = yes])

# The Java binding.
m4_include([bindings/java/configure.m4])

AC_CONFIG_FILES([Makefile src/domlock.pc])
AC_OUTPUT
