tool_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/tools -I$(srcdir)/src $(JANSSON_CFLAGS) \
	-DHELPER_DIRECTORY='"$(pkglibexecdir)"'
tool_libs = tools/libtools.la libdomlock.la $(JANSSON_LIBS) $(UNISTRING_LIBS)

# What domlockctl shares with its helpers in libexec.
noinst_LTLIBRARIES += tools/libtools.la
tools_libtools_la_LIBTOOLFLAGS = --tag=disable-static
tools_libtools_la_SOURCES = \
	tools/common/command.c tools/common/command.h \
	tools/common/demand.c tools/common/demand.h \
	tools/common/escape.c tools/common/escape.h \
	tools/common/fail.c tools/common/fail.h \
	tools/common/file.c tools/common/file.h \
	tools/common/flags.c tools/common/flags.h \
	tools/common/json.c tools/common/json.h \
	tools/common/signals.c tools/common/signals.h \
	tools/common/table.c tools/common/table.h \
	tools/common/target.c tools/common/target.h \
	tools/common/text.c tools/common/text.h \
	tools/run/descendants.c tools/run/descendants.h \
	tools/run/ending.c tools/run/ending.h \
	tools/run/guard.c tools/run/guard.h \
	tools/run/join.c tools/run/join.h \
	tools/run/origin.c tools/run/origin.h \
	tools/run/permit.h tools/run/table_permit.c \
	tools/run/refusal.c tools/run/refusal.h \
	tools/run/run.c tools/run/run.h \
	tools/view/document.c tools/view/document.h \
	tools/view/grid.c tools/view/grid.h \
	tools/view/key_room.c tools/view/key_room.h \
	tools/view/labels.c tools/view/labels.h \
	tools/view/learnt.c tools/view/learnt.h \
	tools/view/overview.c tools/view/overview.h \
	tools/view/quota.c tools/view/quota.h \
	tools/view/rates.c tools/view/rates.h \
	tools/view/screen.c tools/view/screen.h \
	tools/view/settings.c tools/view/settings.h \
	tools/view/snapshot.c tools/view/snapshot.h
tools_libtools_la_CPPFLAGS = $(tool_cppflags)

# The library does not export how it reads text, so the tool compiles a copy.
tools_libtools_la_SOURCES += $(text_sources)

bin_PROGRAMS += tools/domlockctl
tools_domlockctl_SOURCES = \
	tools/domlockctl.c \
	tools/commands/commands.h \
	tools/commands/charge.c \
	tools/commands/check.c \
	tools/commands/create.c \
	tools/commands/key.c \
	tools/commands/list.c \
	tools/commands/members.c \
	tools/commands/metrics.c \
	tools/commands/pause.c \
	tools/commands/report.c \
	tools/commands/revoke.c \
	tools/commands/rules.c \
	tools/commands/run.c \
	tools/commands/save.c \
	tools/commands/shard.c \
	tools/commands/status.c \
	tools/commands/value.c \
	tools/commands/watch.c \
	tools/list/columns.c tools/list/columns.h \
	tools/list/lines.c tools/list/lines.h \
	tools/list/list.c tools/list/list.h \
	tools/list/looks.c tools/list/looks.h \
	tools/list/row.c tools/list/row.h \
	tools/list/targets.c tools/list/targets.h \
	tools/report/head.c tools/report/head.h \
	tools/zookeeper/hand_over.c tools/zookeeper/source.h
tools_domlockctl_CPPFLAGS = $(tool_cppflags)
tools_domlockctl_LDADD = $(tool_libs) $(CSV_LIBS)

pkglibexec_PROGRAMS =
if HAVE_NCURSES
pkglibexec_PROGRAMS += tools/domlockctl-top
endif
tools_domlockctl_top_SOURCES = tools/top/top.c
tools_domlockctl_top_CPPFLAGS = $(tool_cppflags) $(NCURSES_CFLAGS)
tools_domlockctl_top_LDADD = $(tool_libs) $(NCURSES_LIBS)

if ZOOKEEPER
pkglibexec_PROGRAMS += tools/domlockctl-zookeeper
endif
tools_domlockctl_zookeeper_SOURCES = tools/commands/run.c tools/zookeeper/source.c
tools_domlockctl_zookeeper_CPPFLAGS = $(tool_cppflags)
tools_domlockctl_zookeeper_LDADD = libdomlock-zk.la $(tool_libs)

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = tools/completion/domlockctl.bash
dist_zshcompletion_DATA = tools/completion/_domlockctl

dist_man_MANS += docs/man/domlockctl.1
