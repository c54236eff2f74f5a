# The jars with Maven's names, which are made only on demand, and copying them to a repository.
MAVEN_REPOSITORY = $(HOME)/.m2/repository

versioned = bindings/java/domlock-$(VERSION)
maven_files = $(versioned).pom $(versioned).jar $(versioned)-sources.jar $(versioned)-javadoc.jar
standalone_jar = $(versioned)-standalone.jar
maven_folder = $(DESTDIR)$(MAVEN_REPOSITORY)/domlock/domlock/$(VERSION)

CLEANFILES += $(maven_files) $(standalone_jar)
PHONY += install-maven install-maven-standalone

if JAVA_BINDING
$(versioned).pom: bindings/java/pom.xml
	$(AM_V_GEN)cp $< $@

$(versioned).jar: $(domlock_jar)
	$(AM_V_GEN)cp $< $@

# After the stamp, whose rule empties the folder that these are staged in.
$(versioned)-sources.jar: $(java_out)/stamp LICENSE
	$(AM_V_GEN)$(start_jar) && $(MKDIR_P) $(jar_stage)/domlock && \
	cp $(java_sources) $(jar_stage)/domlock && $(call finish_jar)

$(versioned)-javadoc.jar: $(java_out)/stamp LICENSE
	$(AM_V_GEN)$(start_jar) && \
	$(JDK)/bin/javadoc --release 17 -encoding UTF-8 -Xdoclint:all,-missing -quiet -notimestamp \
		-windowtitle '$(PACKAGE_STRING)' -d $(jar_stage) $(java_sources) && \
	$(call finish_jar)

# NativeLoader unpacks the two libraries side by side. An RPATH, unlike a RUNPATH, is searched
# before $LD_LIBRARY_PATH.
$(java_out)/standalone-jni.so: $(bindings_java_jni_so_OBJECTS) $(bundle_library)
	$(AM_V_CCLD)$(CC) $(CFLAGS) $(LDFLAGS) $(jni_link_flags) \
		-Wl,--disable-new-dtags,-rpath,'$$ORIGIN' $^

$(standalone_jar): $(binary_jar_parts) $(java_out)/standalone-jni.so $(bundle_licenses)
	$(AM_V_GEN)$(call start_binary_jar,$(java_out)/standalone-jni.so) && \
	$(MKDIR_P) $(jar_stage)/domlock/Linux-$(JAVA_ARCH) $(jar_stage)/META-INF/licenses && \
	cp $(bundle_library) $(jar_stage)/domlock/Linux-$(JAVA_ARCH) && \
	cp $(bundle_licenses) $(jar_stage)/META-INF/licenses && \
	$(finish_binary_jar)

install-maven: $(maven_files)
install-maven-standalone: $(maven_files) $(standalone_jar)
install-maven install-maven-standalone:
	$(MKDIR_P) "$(maven_folder)"
	$(INSTALL_DATA) $^ "$(maven_folder)"
else
$(maven_files) $(standalone_jar) install-maven install-maven-standalone:
	@echo '$@ needs the Java binding: configure with --enable-java' >&2; exit 1
endif
