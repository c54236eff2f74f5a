# Rule files, and the compiled sets that they become.
rules_sources = \
	src/rules/column.h \
	src/rules/compile.c \
	src/rules/compile.h \
	src/rules/doubt.c \
	src/rules/doubt.h \
	src/rules/draft.c \
	src/rules/draft.h \
	src/rules/layout.c \
	src/rules/layout.h \
	src/rules/lookup.h \
	src/rules/pattern.c \
	src/rules/pattern.h \
	src/rules/range.c \
	src/rules/range.h \
	src/rules/rate.c \
	src/rules/rate.h \
	src/rules/rule.c \
	src/rules/rule.h \
	src/rules/ruleset.h \
	src/rules/ruleset_check.c \
	src/rules/ruleset_match.c \
	src/rules/ruleset_slowest.c \
	src/rules/ruleset_text.c \
	src/rules/settings.c \
	src/rules/settings.h

dist_man_MANS += docs/man/domlock-rules.5
dist_doc_DATA += examples/polite.rules
