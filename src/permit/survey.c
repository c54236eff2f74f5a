/* SPDX-License-Identifier: MIT */
#include "permit/survey.h"

#include "permit/lease.h"

/*
 * The gap of a lost permit starts when a member ends its lease. A look that does
 * not must count from a fixed time, or whoever polls it would wait for ever.
 */
static int64_t earliest_loss(const struct holder *holder)
{
	return holder->ending == DOMLOCK_EXPIRED ? deadline_time(holder->deadline)
	                                         : lease_since(&holder->slot);
}

/*
 * Reads a permit word that may name a lease. Returns 0 with *value free, or
 * naming a lease that stands; else -EUCLEAN.
 */
static int look_at_holder(struct table *table, shm_word *word, uint64_t *value,
                          struct survey *survey)
{
	for (; word_tag(*value) == TAG_LEASE; *value = atomic_load(word)) {
		struct holder holder;
		int result = lease_judge(table, word, *value, &survey->moment, &holder);

		if (result < 0)
			return result;
		if (result == MOVED)
			continue;
		if (holder.ending == DOMLOCK_RELEASED) {
			survey->first_expiry =
				earlier(survey->first_expiry, deadline_time(holder.deadline));
			survey->last_taken = later(survey->last_taken, lease_since(&holder.slot));
			if (survey->holders)
				member_set_add(survey->holders, record_owner(holder.slot.state));
			break;
		}
		if (!survey->mends) {
			*value = word_of_time(earliest_loss(&holder), holder.ending);
			break;
		}
		lease_end(table, word, &holder);
	}
	return 0;
}

/* Counts one permit, and says whether it could be taken. */
static bool count_permit(const struct table *table, shm_word *word, uint64_t value, int64_t gap_ns,
                         struct survey *survey)
{
	if (word_tag(value) == TAG_LEASE) {
		survey->held++;
		return false;
	}
	if (word_tag(value) == TAG_TIME) {
		int64_t rest_end = word_time(value) + gap_ns;

		survey->last_return = later(survey->last_return, word_time(value));
		if (gap_ns && rest_end > table_moment(table, &survey->moment)) {
			survey->resting++;
			survey->first_rest_end = earlier(survey->first_rest_end, rest_end);
			return false;
		}
		/* Taken first, so that the very next holder hears of it. */
		if (word_ending(value) != DOMLOCK_RELEASED) {
			survey->has_mishap = true;
			survey->ready = NULL;
		}
	}
	if (!survey->ready) {
		survey->ready = word;
		survey->ready_value = value;
	}
	return true;
}

static int count_permits(struct table *table, const struct spot *spot,
                         const struct settings *settings, struct survey *survey)
{
	struct walk walk = walk_start(table, spot, ROW_PERMITS);
	uint32_t not_ready = WORD_LINE + row_blocks(spot, ROW_PERMITS) * ENTRY_WORDS;

	for (shm_word *word; (word = walk_next(&walk));) {
		uint64_t value = atomic_load(word);

		if (word_tag(value) == TAG_LEASE) {
			int error = look_at_holder(table, word, &value, survey);

			if (error)
				return error;
		}
		survey->sum += value;
		not_ready -= count_permit(table, word, value, settings->gap_ns, survey);
		/* Under the limit whatever the blocks still unread may hold. */
		if (walk.next == walk.end && survey->ready && not_ready < settings->limit)
			break;
	}
	return walk.result;
}

/*
 * After the permits. A holder notes its grant after its commit, so in the other
 * order a recycler could miss both the note and the permit.
 */
static void read_times(const struct table *table, const struct shm_entry *entry,
                       const struct settings *settings, struct survey *survey)
{
	uint64_t delay = atomic_load(&entry->words[WORD_DELAY]);
	uint64_t paused = atomic_load(&entry->words[WORD_PAUSED]);
	int64_t paused_until = word_time(paused);

	survey->granted_value = atomic_load(&entry->words[WORD_GRANTED]);
	survey->sum += delay + paused + survey->granted_value;
	survey->paused_until = survey->delay_ns = survey->delay_until = survey->rest_until = 0;
	if (paused_until && paused_until > table_moment(table, &survey->moment))
		survey->paused_until = paused_until;
	if (word_delay_ns(delay) &&
	    word_delay_until(delay) > table_moment(table, &survey->moment)) {
		survey->delay_ns = word_delay_ns(delay);
		survey->delay_until = word_delay_until(delay);
	}
	survey->interval_ns = later(settings->interval_ns, survey->delay_ns);

	int64_t granted = word_time(survey->granted_value);

	if (granted && survey->interval_ns) {
		int64_t next = later(granted + settings->interval_ns,
		                     earlier(granted + survey->delay_ns, survey->delay_until));

		if (next > table_moment(table, &survey->moment))
			survey->rest_until = next;
	}
}

int survey_key(struct table *table, const struct spot *spot, const struct settings *settings,
               struct survey *survey)
{
	survey->sum = spot->control;
	survey->ready = NULL;
	survey->held = survey->resting = 0;
	survey->first_rest_end = survey->first_expiry = NEVER;
	survey->last_taken = survey->last_return = 0;
	survey->has_mishap = false;

	int result = count_permits(table, spot, settings, survey);

	if (result)
		return result;
	read_times(table, spot->entry, settings, survey);
	if (survey->held < settings->limit && survey->held + survey->resting >= settings->limit)
		survey->rest_until = later(survey->rest_until, survey->first_rest_end);

	if (settings->limit == 0)
		survey->reason = DOMLOCK_BLOCKED;
	else if (survey->paused_until)
		survey->reason = DOMLOCK_PAUSED;
	else if (survey->held >= settings->limit)
		survey->reason = DOMLOCK_BUSY;
	else
		survey->reason = survey->rest_until ? DOMLOCK_RESTING : DOMLOCK_READY;
	return 0;
}
