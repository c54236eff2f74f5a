java_sources = $(wildcard $(srcdir)/bindings/java/domlock/*.java)
java_out = bindings/java/out
domlock_jar = bindings/java/domlock.jar
run_javac = $(JDK)/bin/javac -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8 -g \
	-Xlint:all -Werror

# Each jar is packed from a folder of its own, so that several can be made at once.
jar_stage = $(java_out)/$(@F:.jar=)
start_jar = rm -rf $(jar_stage) && $(MKDIR_P) $(jar_stage)/META-INF && \
	cp $(srcdir)/LICENSE $(jar_stage)/META-INF
finish_jar = $(JDK)/bin/jar --create --file $@ $(1) -C $(jar_stage) .

# $(call start_binary_jar,JNI_LIBRARY)
binary_jar_parts = $(java_out)/stamp LICENSE bindings/java/manifest.txt bindings/java/pom.xml
start_binary_jar = $(start_jar) && cp -R $(java_out)/classes/. $(jar_stage) && \
	cp $(1) $(jar_stage)/domlock/Linux-$(JAVA_ARCH).so && \
	$(MKDIR_P) $(jar_stage)/META-INF/maven/domlock/domlock && \
	cp bindings/java/pom.xml $(jar_stage)/META-INF/maven/domlock/domlock
finish_binary_jar = $(call finish_jar,--manifest bindings/java/manifest.txt)

# With -z now, a libdomlock that lacks a call fails the load and not the first such call.
jni_link_flags = -shared -o $@ -Wl,-z,now,-z,noexecstack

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
bindings_java_jni_so_LINK = $(CC) $(CFLAGS) -L.libs $(LDFLAGS) $(jni_link_flags) \
	-Wl,--enable-new-dtags,-rpath,$(libdir)
bindings_java_jni_so_LDADD = -ldomlock
bindings_java_jni_so_DEPENDENCIES = libdomlock.la
$(bindings_java_jni_so_OBJECTS): $(java_out)/stamp

$(domlock_jar): $(binary_jar_parts) bindings/java/jni.so
	$(AM_V_GEN)$(call start_binary_jar,bindings/java/jni.so) && $(finish_binary_jar)
endif

include bindings/java/maven.mk

PHONY += clean-java
clean-local: clean-java
clean-java:
	rm -rf $(java_out) tests/java/out
