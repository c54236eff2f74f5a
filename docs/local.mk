# Every page and picture in docs/ is distributed; a new one needs no line here.
EXTRA_DIST += $(wildcard $(srcdir)/*.md $(srcdir)/docs/*.md $(srcdir)/docs/*.svg)

family_pages = \
	docs/man/domlock_acquire.3 \
	docs/man/domlock_explain.3 \
	docs/man/domlock_list_keys.3 \
	docs/man/domlock_open.3 \
	docs/man/domlock_pause.3 \
	docs/man/domlock_prepare.3 \
	docs/man/domlock_renew.3 \
	docs/man/domlock_report.3 \
	docs/man/domlock_rules_load.3 \
	docs/man/domlock_save.3 \
	docs/man/domlock_submit.3 \
	docs/man/domlock_value_set.3 \
	docs/man/domlock_watch.3
if ZOOKEEPER
family_pages += docs/man/domlock_zk_open.3
endif
dist_man_MANS += docs/man/domlock.7 $(family_pages)

# So that man(1) finds every call, each name in a page's NAME section leads to that page.
# This prints a line "PAGE ALIAS" for each.
man_aliases = cd $(srcdir) && $(AWK) ' \
	FNR == 1 { page = FILENAME; sub(/.*\//, "", page) } \
	$$1 == ".Nm" && $$2 ".3" != page { print page, $$2 ".3" }' $(family_pages)

PHONY += install-man-aliases uninstall-man-aliases
install-data-hook: install-man-aliases
install-man-aliases:
	($(man_aliases)) | while read -r page alias; do \
		ln -sf "$$page" "$(DESTDIR)$(man3dir)/$$alias" || exit; \
	done
uninstall-hook: uninstall-man-aliases
uninstall-man-aliases:
	($(man_aliases)) | while read -r page alias; do \
		rm -f "$(DESTDIR)$(man3dir)/$$alias" || exit; \
	done
