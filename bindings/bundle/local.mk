# The library and domlockctl with their dependencies inside, for the wheel and the jar that work
# alone. They need only libc. `make all` leaves them out: they take Debian's static libraries, and
# its record of their licences.
bundle_library = bindings/bundle/libdomlock.so.0
bundle_programs = bindings/bundle/domlockctl bindings/bundle/domlockctl-top

EXTRA_DIST += bindings/bundle/notice.sh
CLEANFILES += $(bundle_library) $(bundle_programs) $(bundle_licenses) \
	bindings/bundle/libobjects.la bindings/bundle/domlock.o

# ---- The code ----

# The library's own objects, but for the one that holds the suffix list.
EXTRA_LTLIBRARIES = bindings/bundle/libobjects.la
bindings_bundle_libobjects_la_SOURCES = $(libdomlock_la_SOURCES) src/keys/suffix_source.c
bindings_bundle_libobjects_la_CPPFLAGS = $(core_cppflags) \
	-DBUILT_IN_SUFFIX_LIST='"$(BUNDLE_SUFFIX_LIST)"'
bindings_bundle_libobjects_la_CFLAGS = $(core_cflags)
bindings_bundle_libobjects_la_LIBADD = $(filter-out %-suffix_source.lo,$(src_libcore_la_OBJECTS))
bindings_bundle_libobjects_la_DEPENDENCIES = $(bindings_bundle_libobjects_la_LIBADD)
$(bindings_bundle_libobjects_la_OBJECTS): $(BUNDLE_SUFFIX_LIST)

$(BUNDLE_SUFFIX_LIST):
	@echo "$@ is missing. Install publicsuffix, or configure --with-suffix-list." >&2; exit 1

# The library with its dependencies. Only its public calls keep their names, so nothing clashes
# with domlockctl's own, or with another copy of a dependency in the same process.
bindings/bundle/domlock.o: bindings/bundle/libobjects.la
	$(AM_V_GEN)$(CC) $(CFLAGS) $(LDFLAGS) -r -nostdlib -o $@.all -Wl,--force-group-allocation \
		-Wl,--whole-archive $(@D)/.libs/libobjects.a -Wl,--no-whole-archive \
		-Wl,-Bstatic $(CORE_LIBS) || $(bundle_lacks_archives)
	$(AM_V_at)$(OBJCOPY) --wildcard --keep-global-symbol='domlock_*' $@.all $@ && rm $@.all

bundle_lacks_archives = { \
	echo "$@ needs static libraries, as in Debian's or Ubuntu's -dev packages." >&2; exit 1; }

# $(call bundle_link,ARGUMENTS,LIBRARIES). Not through libtool, which would reorder -Bstatic.
bundle_link = $(CC) $(core_cflags) $(CFLAGS) $(LDFLAGS) -s -o $@ $1 bindings/bundle/domlock.o \
	-Wl,-z,defs,-Bstatic $2 -Wl,-Bdynamic || $(bundle_lacks_archives)

bundle_library_flags = -shared -Wl,-soname,$(@F),-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/domlock.map
$(bundle_library): bindings/bundle/domlock.o src/domlock.map
	$(AM_V_GEN)$(call bundle_link,$(bundle_library_flags))

bindings/bundle/domlockctl: $(tools_domlockctl_OBJECTS) tools/libtools.la bindings/bundle/domlock.o
	$(AM_V_GEN)$(call bundle_link,$(tools_domlockctl_OBJECTS) tools/.libs/libtools.a, \
		$(JANSSON_LIBS) $(UNISTRING_LIBS) $(CSV_LIBS))

bindings/bundle/domlockctl-top: $(tools_domlockctl_top_OBJECTS) tools/libtools.la \
		bindings/bundle/domlock.o
	$(AM_V_GEN)$(call bundle_link,$(tools_domlockctl_top_OBJECTS) tools/.libs/libtools.a, \
		$(JANSSON_LIBS) $(UNISTRING_LIBS) $(NCURSES_LIBS))

# ---- What must travel with it ----

bundle_copyrights = $(patsubst %,bindings/bundle/licenses/%.copyright, libpsl-dev libidn2-dev \
	libunistring-dev liburcu-dev libxxhash-dev publicsuffix libjansson-dev libcsv-dev \
	libncurses-dev)
# The LGPL 3 is a supplement to the GPL 3.
bundle_texts = $(addprefix bindings/bundle/licenses/,GPL-3 LGPL-3 LGPL-2.1 MPL-2.0)
bundle_licenses = bindings/bundle/licenses/NOTICE $(bundle_copyrights) $(bundle_texts)

# $(call bundle_copy,FILE,PACKAGE)
bundle_copy = $(MKDIR_P) $(@D) && cp $1 $@ || { \
	echo "What is bundled must carry $1, from Debian's or Ubuntu's package $2." >&2; exit 1; }

$(bundle_copyrights): bindings/bundle/licenses/%.copyright: bindings/bundle/domlock.o
	$(AM_V_GEN)$(call bundle_copy,/usr/share/doc/$*/copyright,$*)

$(bundle_texts):
	$(AM_V_GEN)$(call bundle_copy,/usr/share/common-licenses/$(@F),base-files)

bindings/bundle/licenses/NOTICE: bindings/bundle/notice.sh $(bundle_copyrights)
	$(AM_V_GEN)$(SHELL) $(srcdir)/bindings/bundle/notice.sh $(VERSION) $(BUNDLE_SUFFIX_LIST) \
		>$@.new && mv $@.new $@

include bindings/bundle/wheel/local.mk
