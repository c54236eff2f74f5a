# Pure code that reads users' text.
text_sources = \
	src/text/address.c \
	src/text/address.h \
	src/text/compile.c \
	src/text/domain.c \
	src/text/domain.h \
	src/text/draft.c \
	src/text/draft.h \
	src/text/duration.c \
	src/text/duration.h \
	src/text/hash.h \
	src/text/host.c \
	src/text/host.h \
	src/text/pattern.c \
	src/text/pattern.h \
	src/text/plain_host.h \
	src/text/retry_after.c \
	src/text/retry_after.h \
	src/text/rule.c \
	src/text/rule.h \
	src/text/ruleset.c \
	src/text/ruleset.h \
	src/text/ruleset_check.c \
	src/text/ruleset_layout.h \
	src/text/ruleset_slowest.c \
	src/text/ruleset_text.c \
	src/text/shard.c \
	src/text/shard.h \
	src/text/sites.c \
	src/text/sites.h \
	src/text/span.c \
	src/text/span.h \
	src/text/suffixes.c \
	src/text/suffixes.h \
	src/text/utf16.c \
	src/text/utf16.h

dist_man_MANS += docs/man/domlock-rules.5
dist_doc_DATA += examples/polite.rules
