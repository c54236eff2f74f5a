EXTRA_DIST += tests/proof/model/check.sh tests/proof/model/bundle.pml \
	tests/proof/model/quota.pml tests/proof/model/table.pml

PHONY += model
model:
	CC='$(CC)' $(srcdir)/tests/proof/model/check.sh
