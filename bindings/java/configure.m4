dnl SPDX-License-Identifier: MIT
dnl Finds a JDK for the Java binding, and JUnit for its tests.
AC_ARG_ENABLE([java],
	[AS_HELP_STRING([--enable-java], [build domlock.jar (default: if there is a JDK 17 or later)])],
	[], [enable_java=auto])
AC_ARG_VAR([JAVA_HOME], [the JDK for the Java binding (default: that of the javac on PATH)])
AC_ARG_VAR([JUNIT_CLASSPATH], [JUnit 5's API, engine and launcher (default: Debian's)])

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
	AS_IF([test "$enable_shared" = no], [have_java=no java_lacks="the shared library"])
	AS_CASE([$have_java:$enable_java],
		[no:yes], [AC_MSG_ERROR([the Java binding needs $java_lacks])],
		[no:*], [AC_MSG_NOTICE([leaving out the Java binding, which needs $java_lacks])])
])

have_junit=no
AS_IF([test "$have_java" = yes], [
	JDK_ARCH=$("$JDK/bin/java" -XshowSettings:properties -version 2>&1 |
		sed -n 's/^ *os.arch = //p')
	AS_IF([test -z "$JUNIT_CLASSPATH" && test -f /usr/share/java/junit-jupiter-api.jar], [
		for jar in junit-jupiter-api junit-jupiter-engine junit-platform-commons \
			junit-platform-engine junit-platform-launcher apiguardian-api opentest4j; do
			JUNIT_CLASSPATH=${JUNIT_CLASSPATH:+$JUNIT_CLASSPATH:}/usr/share/java/$jar.jar
		done])
	AS_IF([test -n "$JUNIT_CLASSPATH"], [have_junit=yes],
		[AC_MSG_NOTICE([leaving out the Java binding's tests, which need JUnit (Debian: junit5)])])
])

AC_CONFIG_FILES([bindings/java/manifest.txt])
AC_SUBST([JDK])
AC_SUBST([JDK_ARCH])
AM_CONDITIONAL([JAVA_BINDING], [test "$have_java" = yes])
AM_CONDITIONAL([JAVA_BINDING_TESTS], [test "$have_junit" = yes])
