# Includes point one way: api, then saved, then wait and value, then permit, then table, then rules
# and answer, then keys and times, then text and format, then sys.
core_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/src $(CORE_CFLAGS)
core_cflags = $(AM_CFLAGS) -fno-semantic-interposition -fno-plt
core_sources = \
	$(answer_sources) $(rules_sources) $(keys_sources) $(times_sources) $(text_sources) \
	$(saved_sources) \
	src/open.c \
	src/api/acquire.c \
	src/api/batch.c \
	src/api/batch.h \
	src/api/check.c \
	src/api/collect.c \
	src/api/control.c \
	src/api/create.c \
	src/api/create.h \
	src/api/describe.c \
	src/api/handle.h \
	src/api/hold.c \
	src/api/inspect.c \
	src/api/last_host.c \
	src/api/last_host.h \
	src/api/list_keys.c \
	src/api/remove.c \
	src/api/report.c \
	src/api/rules.c \
	src/api/save.c \
	src/api/sized.c \
	src/api/target.c \
	src/api/values.c \
	src/wait/agenda.c \
	src/wait/agenda.h \
	src/wait/awaited.c \
	src/wait/awaited.h \
	src/wait/calls.c \
	src/wait/calls.h \
	src/wait/keeper.c \
	src/wait/keeper.h \
	src/wait/queue.c \
	src/wait/queue.h \
	src/wait/request.c \
	src/wait/request.h \
	src/wait/serve.c \
	src/wait/serve.h \
	src/wait/shuttle.c \
	src/wait/shuttle.h \
	src/wait/state.c \
	src/wait/state.h \
	src/wait/tickets.c \
	src/wait/tickets.h \
	src/wait/timeline.c \
	src/wait/timeline.h \
	src/wait/turns.c \
	src/wait/turns.h \
	src/wait/waiter.h \
	src/wait/watch.c \
	src/wait/watch.h \
	src/value/value.c \
	src/value/value.h \
	src/permit/admission.c \
	src/permit/admission.h \
	src/permit/array.c \
	src/permit/array.h \
	src/permit/backoff.c \
	src/permit/backoff.h \
	src/permit/block.c \
	src/permit/block.h \
	src/permit/bundle.c \
	src/permit/bundle.h \
	src/permit/charge.c \
	src/permit/charge.h \
	src/permit/counters.c \
	src/permit/counters.h \
	src/permit/delay.c \
	src/permit/delay.h \
	src/permit/entry.c \
	src/permit/entry.h \
	src/permit/grant.c \
	src/permit/grant.h \
	src/permit/held_keys.c \
	src/permit/held_keys.h \
	src/permit/incident.c \
	src/permit/incident.h \
	src/permit/key.c \
	src/permit/key.h \
	src/permit/key_state.c \
	src/permit/key_state.h \
	src/permit/lease.c \
	src/permit/lease.h \
	src/permit/lease_search.c \
	src/permit/lease_search.h \
	src/permit/lessons.c \
	src/permit/lessons.h \
	src/permit/level.h \
	src/permit/limiter.h \
	src/permit/line.c \
	src/permit/line.h \
	src/permit/listen.c \
	src/permit/listen.h \
	src/permit/pacing.c \
	src/permit/pacing.h \
	src/permit/permit.c \
	src/permit/permit.h \
	src/permit/place.c \
	src/permit/place.h \
	src/permit/policy.c \
	src/permit/policy.h \
	src/permit/quota.c \
	src/permit/quota.h \
	src/permit/revoke.c \
	src/permit/revoke.h \
	src/permit/ring.c \
	src/permit/ring.h \
	src/permit/rules.c \
	src/permit/rules.h \
	src/permit/rules_copy.c \
	src/permit/rules_copy.h \
	src/permit/shortage.c \
	src/permit/shortage.h \
	src/permit/straggler.c \
	src/permit/straggler.h \
	src/permit/sweep.c \
	src/permit/sweep.h \
	src/permit/tie.c \
	src/permit/tie.h \
	src/permit/word.h \
	src/table/account.c \
	src/table/account.h \
	src/table/cell.c \
	src/table/cell.h \
	src/table/census.c \
	src/table/census.h \
	src/table/events.c \
	src/table/events.h \
	src/table/file.c \
	src/table/file.h \
	src/table/file_create.c \
	src/table/health.c \
	src/table/health.h \
	src/table/index.c \
	src/table/index.h \
	src/table/member.c \
	src/table/member.h \
	src/table/membership.c \
	src/table/membership.h \
	src/table/name.c \
	src/table/name.h \
	src/table/plan.c \
	src/table/plan.h \
	src/table/pool.c \
	src/table/pool.h \
	src/table/slot.c \
	src/table/slot.h \
	src/table/table.c \
	src/table/table.h \
	src/format/ruleset.h \
	src/format/ruleset_hash.h \
	src/format/saved.h \
	src/format/suffix_list.h \
	src/format/table.h \
	src/sys/clock.h \
	src/sys/descriptor.c \
	src/sys/descriptor.h \
	src/sys/digest.c \
	src/sys/digest.h \
	src/sys/error.c \
	src/sys/error.h \
	src/sys/futex.c \
	src/sys/futex.h \
	src/sys/hash.h \
	src/sys/thread.h \
	src/sys/timens.c \
	src/sys/whole_file.c \
	src/sys/whole_file.h

# All but the clock, so that tests can link one that they control.
noinst_LTLIBRARIES += src/libcore.la
src_libcore_la_SOURCES = $(core_sources)
src_libcore_la_CPPFLAGS = $(core_cppflags) $(SUFFIX_LIST_CPPFLAGS)
src_libcore_la_CFLAGS = $(core_cflags)
# All code is position-independent, so one compilation serves the static library too.
src_libcore_la_LIBTOOLFLAGS = --tag=disable-static
src_libcore_la_LIBADD = $(CORE_LIBS)

# nodelete: keepers and fork handlers may outlive a dlclose().
lib_LTLIBRARIES += libdomlock.la
libdomlock_la_SOURCES = src/sys/clock.c
libdomlock_la_CPPFLAGS = $(core_cppflags)
libdomlock_la_CFLAGS = $(core_cflags)
libdomlock_la_LIBADD = src/libcore.la
libdomlock_la_LDFLAGS = -version-info 1:0:1 -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/domlock.map
EXTRA_libdomlock_la_DEPENDENCIES = src/domlock.map
EXTRA_DIST += src/domlock.map

pkgconfig_DATA += src/domlock.pc
