dnl SPDX-License-Identifier: MIT
dnl Finds a JDK for the Java binding, and JUnit for its tests.
AC_ARG_ENABLE([java],
	[AS_HELP_STRING([--enable-java], [build domlock.jar (default: if there is a JDK 17 or later)])],
	[], [enable_java=auto])
AC_ARG_VAR([JAVA_HOME], [the JDK for the Java binding (default: that of the javac on PATH)])
AC_ARG_VAR([JUNIT_CLASSPATH], [JUnit 5's API, engine and launcher (default: Debian's)])

dnl DOMLOCK_JAVA_ARCH(NAME, CONDITION): Java's os.arch is NAME where the preprocessor says so.
AC_DEFUN([DOMLOCK_JAVA_ARCH], [AS_IF([test -z "$JAVA_ARCH"],
	[AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if !($2)
#error another machine
#endif
int matches;]])], [JAVA_ARCH=$1])])])

have_java=no
AS_IF([test "$enable_java" != no], [
	AC_MSG_CHECKING([for a JDK 17 or later])
	JDK=$JAVA_HOME
	AS_IF([test -z "$JDK" && javac_path=$(command -v javac)],
		[JDK=$(readlink -f "$javac_path" | sed 's|/bin/javac$||')])
	AS_IF([test -f "$JDK/include/jni.h" &&
		"$JDK/bin/javac" --release 17 -version >&AS_MESSAGE_LOG_FD 2>&1],
		[have_java=yes; AC_MSG_RESULT([$JDK])],
		[AC_MSG_RESULT([no]); java_lacks="a JDK 17 or later (Debian: default-jdk-headless)"])

	dnl The jar names its JNI library for the JVM that will load it. The JDK here may be for
	dnl another machine, and so may $host under a flag like -m32, so the compiler is asked.
	JAVA_ARCH=
	AS_IF([test "$have_java" = yes], [
		AC_MSG_CHECKING([Java's name for the machine])
		DOMLOCK_JAVA_ARCH([amd64], [__x86_64__ && __LP64__])
		DOMLOCK_JAVA_ARCH([i386], [__i386__])
		DOMLOCK_JAVA_ARCH([aarch64], [__aarch64__])
		DOMLOCK_JAVA_ARCH([arm], [__arm__])
		DOMLOCK_JAVA_ARCH([ppc64le], [__powerpc64__ && __LITTLE_ENDIAN__])
		DOMLOCK_JAVA_ARCH([riscv64], [__riscv && __LP64__])
		DOMLOCK_JAVA_ARCH([s390x], [__s390x__])
		AS_IF([test -z "$JAVA_ARCH" && test "$host" = "$build"],
			[JAVA_ARCH=$("$JDK/bin/java" -XshowSettings:properties -version 2>&1 |
				sed -n 's/^ *os.arch = //p')])
		AC_MSG_RESULT([${JAVA_ARCH:-unknown}])
		AS_IF([test -z "$JAVA_ARCH"], [have_java=no java_lacks="a native build for $host"])
	])

	AS_IF([test "$enable_shared" = no], [have_java=no java_lacks="the shared library"])
	AS_CASE([$have_java:$enable_java],
		[no:yes], [AC_MSG_ERROR([the Java binding needs $java_lacks])],
		[no:*], [AC_MSG_NOTICE([leaving out the Java binding, which needs $java_lacks])])
])

have_junit=no
AS_IF([test "$have_java" = yes], [
	AS_IF([test -z "$JUNIT_CLASSPATH" && test -f /usr/share/java/junit-jupiter-api.jar], [
		for jar in junit-jupiter-api junit-jupiter-engine junit-platform-commons \
			junit-platform-engine junit-platform-launcher apiguardian-api opentest4j; do
			JUNIT_CLASSPATH=${JUNIT_CLASSPATH:+$JUNIT_CLASSPATH:}/usr/share/java/$jar.jar
		done])
	AS_IF([test -n "$JUNIT_CLASSPATH"], [have_junit=yes],
		[AC_MSG_NOTICE([leaving out the Java binding's tests, which need JUnit (Debian: junit5)])])
])

AC_CONFIG_FILES([bindings/java/manifest.txt bindings/java/pom.xml])
AC_SUBST([JDK])
AC_SUBST([JAVA_ARCH])
AM_CONDITIONAL([JAVA_BINDING], [test "$have_java" = yes])
AM_CONDITIONAL([JAVA_BINDING_TESTS], [test "$have_junit" = yes])
