java_test_sources = $(wildcard $(srcdir)/tests/java/*.java)
java_programs = $(srcdir)/bench/BindingBench.java $(srcdir)/examples/PoliteClient.java
java_tests = \
	tests/java/junit.sh \
	tests/java/test_languages.py \
	tests/java/test_polite_client.py \
	tests/java/test_programs.py
EXTRA_DIST += $(java_test_sources) $(java_tests) tests/java/jvm.sh tests/java/with-library.sh

if JAVA_BINDING_TESTS
TESTS += $(java_tests)
AM_TESTS_ENVIRONMENT += export JDK='$(JDK)' JUNIT_CLASSPATH='$(JUNIT_CLASSPATH)';

check_PROGRAMS += tests/java/holder
tests_java_holder_SOURCES = tests/java/holder.c
tests_java_holder_LDADD = libdomlock.la
tests_java_holder_LDFLAGS = -no-install

# Against the jar alone, so the tests see what users see. Debian's JUnit jars name
# optional others in their manifests, which -Xlint:path would hold against us.
check_DATA = tests/java/out/stamp
tests/java/out/stamp: $(java_test_sources) $(java_programs) $(domlock_jar)
	$(AM_V_GEN)rm -rf tests/java/out && \
	$(run_javac) -Xlint:-path -cp $(domlock_jar):$(JUNIT_CLASSPATH) -d tests/java/out \
		$(java_test_sources) $(java_programs) && \
	touch $@
endif
