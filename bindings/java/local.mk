java_sources = $(wildcard $(srcdir)/bindings/java/domlock/*.java)
java_out = bindings/java/out
domlock_jar = bindings/java/domlock.jar
run_javac = $(JDK)/bin/javac --release 17 -encoding UTF-8 -g -Xlint:all -Werror

EXTRA_DIST += $(java_sources) bench/BindingBench.java
CLEANFILES += $(domlock_jar)

if JAVA_BINDING
jardir = $(datadir)/java
jar_DATA = $(domlock_jar)

$(java_out)/stamp: $(java_sources)
	$(AM_V_GEN)rm -rf $(java_out) && \
	$(run_javac) -Xdoclint:all,-missing -d $(java_out)/classes -h $(java_out) $(java_sources) && \
	touch $@

# Linked without libtool, which would write the build tree's path into it and so into the jar.
noinst_PROGRAMS += bindings/java/jni.so
bindings_java_jni_so_SOURCES = \
	bindings/java/jni/bridge.c bindings/java/jni/bridge.h \
	bindings/java/jni/inspect.c \
	bindings/java/jni/permits.c \
	bindings/java/jni/table.c
bindings_java_jni_so_CPPFLAGS = $(AM_CPPFLAGS) -I$(java_out) \
	-isystem $(JDK)/include -isystem $(JDK)/include/linux
bindings_java_jni_so_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
# With -z now, a libdomlock that lacks a call fails the load and not the first such call.
bindings_java_jni_so_LINK = $(CC) $(CFLAGS) -L.libs $(LDFLAGS) -shared -o $@ \
	-Wl,-z,now,-z,noexecstack,--enable-new-dtags,-rpath,$(libdir)
bindings_java_jni_so_LDADD = -ldomlock
bindings_java_jni_so_DEPENDENCIES = libdomlock.la
$(bindings_java_jni_so_OBJECTS): $(java_out)/stamp

$(domlock_jar): $(java_out)/stamp bindings/java/jni.so bindings/java/manifest.txt
	$(AM_V_GEN)rm -f $(java_out)/classes/domlock/*.so && \
	cp bindings/java/jni.so $(java_out)/classes/domlock/Linux-$(JAVA_ARCH).so && \
	$(JDK)/bin/jar --create --file $@ --manifest bindings/java/manifest.txt \
		-C $(java_out)/classes .
endif

PHONY += clean-java
clean-local: clean-java
clean-java:
	rm -rf $(java_out) tests/java/out
