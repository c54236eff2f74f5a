java_test_sources = $(wildcard $(srcdir)/tests/java/*.java)
java_programs = $(srcdir)/bench/BindingBench.java $(srcdir)/examples/PoliteClient.java
java_tests = \
	tests/java/junit.sh \
	tests/java/test_languages.py \
	tests/java/test_polite_client.py \
	tests/java/test_programs.py
maven_tests = tests/java/test_maven.py tests/java/test_standalone.py
EXTRA_DIST += $(java_test_sources) $(java_tests) $(maven_tests) \
	tests/java/jvm.sh tests/java/with-library.sh
PHONY += check-maven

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

# Needs Debian's Maven with its plugins, and Gradle.
check-maven: $(maven_files) $(standalone_jar) tests/java/out/stamp
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) PYTHONPATH='$(abs_srcdir)/tests/install' \
		$(PYTHON) -m pytest -v -p no:cacheprovider $(maven_tests:%=$(srcdir)/%)
else
check-maven:
	@echo '$@ needs the Java binding and JUnit (Debian: default-jdk-headless junit5)' >&2; exit 1
endif
