# The Python wheel that works alone, and its source distribution. Both appear in $(python_dist).
python_dist = bindings/bundle/dist
wheel_setup = bindings/bundle/wheel/setup.cfg bindings/bundle/wheel/setup.py

EXTRA_DIST += pyproject.toml bindings/bundle/wheel/domlock_backend.py $(wheel_setup)
PHONY += wheel sdist clean-wheel

# $(call setuptools_hook,HOOK,DIRECTORY), in the copy. pip itself is hidden from what it builds.
setuptools_hook = (cd "$$copy" && "$(PYTHON)" -c \
	'import sys, setuptools.build_meta as backend; backend.$1(sys.argv[1])' $2)

wheel: $(bundle_library) $(bundle_programs) $(bundle_licenses) $(python_extension)
	$(AM_V_GEN)$(MKDIR_P) $(python_dist) && rm -f $(python_dist)/*.whl && $(copy_python) && \
	cp -f $(addprefix $(srcdir)/,$(wheel_setup)) $(bundle_programs) $(python_extension) "$$copy" && \
	cp $(bundle_library) "$$copy/domlock" && \
	mkdir "$$copy/bundled" && cp $(bundle_licenses) "$$copy/bundled" && \
	$(call setuptools_hook,build_wheel,"$(abs_builddir)/$(python_dist)")

# The release tarball, with the package's metadata.
sdist: distdir
	$(AM_V_GEN)$(MKDIR_P) $(python_dist) && $(copy_python) && \
	$(call setuptools_hook,prepare_metadata_for_build_wheel,.) && \
	cp "$$copy"/*.dist-info/METADATA $(distdir)/PKG-INFO && \
	tar --format=pax --owner=0 --group=0 -czf $(python_dist)/$(distdir).tar.gz $(distdir)
	$(AM_V_at)$(am__remove_distdir)

clean-local: clean-wheel
clean-wheel:
	rm -rf $(python_dist)
