/* SPDX-License-Identifier: MIT */
#include "table/events.h"

#include "sys/digest.h"
#include "table/member.h"

#include <string.h>

/* A writer that has not written its event by then is taken for dead or stopped. */
#define WRITER_PATIENCE (50 * MILLISECOND)

/* What an operator will want to know afterwards. The rest are too many to keep for nobody. */
enum {
	ALWAYS_RECORDED = DOMLOCK_EVENT_DIED | DOMLOCK_EVENT_RULES | DOMLOCK_EVENT_PAUSED |
	                  DOMLOCK_EVENT_RESUMED | DOMLOCK_EVENT_INCIDENT,
};

static uint32_t ring_size(const struct table *table)
{
	return table->constants.sections[SECTION_EVENTS].count;
}

static shm_word *event_at(const struct table *table, uint64_t position)
{
	return table_item(table, SECTION_EVENTS, position % ring_size(table));
}

static uint64_t checksum(const struct shm_event *event)
{
	return checksum_of(&event->unix_ns, sizeof(*event) - sizeof(event->checksum));
}

/* The first member from `member` on that watches for this type, or members_end() or more. */
static uint32_t next_watcher(const struct table *table, uint32_t member, uint32_t type)
{
	for (; member < members_end(table); member++)
		if (atomic_load(&table->members[member].watching) & type &&
		    member_is_alive(table, member))
			return member;
	return MEMBERS_MAX;
}

void events_emit(struct table *table, const struct event *event)
{
	uint32_t watcher = next_watcher(table, 0, event->type);
	struct domlock_member_info self;
	const struct domlock_member_info *who = event->who;

	if (watcher == MEMBERS_MAX && !(event->type & ALWAYS_RECORDED))
		return;
	if (!who) {
		member_read(table, table->self, &self);
		who = &self;
	}

	struct shm_event record = {
		.unix_ns = clock_read(CLOCK_REALTIME),
		.number = event->number,
		.member = who->id,
		.pid = who->pid,
		.type = event->type,
		.kind = (uint16_t)event->kind,
		.name_length = (uint16_t)event->name_length,
		.full_length = (uint32_t)event->full_length,
	};

	memcpy(record.label, who->label, sizeof(record.label));
	if (event->name_length)
		memcpy(record.name, event->name, event->name_length);
	record.sequence = atomic_fetch_add(&table->header->events_head, 1) + 1;
	record.checksum = checksum(&record);
	shm_write(event_at(table, record.sequence - 1), &record, sizeof(record));

	for (; watcher != MEMBERS_MAX; watcher = next_watcher(table, watcher + 1, event->type))
		member_ring(table, watcher, 0);
}

struct event_cursor events_from_now(const struct table *table)
{
	return (struct event_cursor){.position = atomic_load(&table->header->events_head)};
}

struct event_cursor events_from_oldest(const struct table *table)
{
	uint64_t head = atomic_load(&table->header->events_head);

	return (struct event_cursor){.position =
	                                     head > ring_size(table) ? head - ring_size(table) : 0,
	                             .past_end = head};
}

static void advance(struct event_cursor *cursor, uint64_t count)
{
	cursor->position += count;
	cursor->give_up_at = 0;
}

static bool report_missed(struct event_cursor *cursor, uint64_t count, struct domlock_event *out)
{
	advance(cursor, count);
	*out = (struct domlock_event){.type = DOMLOCK_EVENT_MISSED,
	                              .number = count,
	                              .unix_ns = clock_read(CLOCK_REALTIME)};
	return true;
}

static void unpack(const struct shm_event *record, struct domlock_event *out)
{
	*out = (struct domlock_event){
		.unix_ns = record->unix_ns,
		.number = record->number,
		.member = record->member,
		.pid = record->pid,
		.type = record->type,
		.kind = record->kind,
		.name_length = record->name_length,
		.full_length = record->full_length,
	};
	memcpy(out->label, record->label, DOMLOCK_LABEL_MAX);
	memcpy(out->name, record->name, record->name_length);
}

bool events_read(const struct table *table, struct event_cursor *cursor, uint32_t types,
                 struct domlock_event *out)
{
	uint64_t head = atomic_load(&table->header->events_head);
	struct shm_event record;

	if (head - cursor->position > ring_size(table))
		return report_missed(cursor, head - cursor->position - ring_size(table), out);

	while (cursor->position != head) {
		shm_word *words = event_at(table, cursor->position);
		uint64_t wanted = cursor->position + 1;

		if (atomic_load(&words[offsetof(struct shm_event, sequence) / 8]) < wanted) {
			int64_t now = table_now(table);

			if (!cursor->give_up_at)
				cursor->give_up_at = now + WRITER_PATIENCE;
			return (now >= cursor->give_up_at || cursor->position < cursor->past_end) &&
			       report_missed(cursor, 1, out);
		}
		shm_read(&record, words, sizeof(record));
		if (record.sequence != wanted || record.checksum != checksum(&record) ||
		    record.name_length > DOMLOCK_NAME_MAX)
			return report_missed(cursor, 1, out);
		advance(cursor, 1);
		/* A program that has not asked for scopes may not know their kinds. */
		if (record.type & types &&
		    (record.kind <= DOMLOCK_GROUP || types & DOMLOCK_WATCH_SCOPES)) {
			unpack(&record, out);
			return true;
		}
	}
	return false;
}
