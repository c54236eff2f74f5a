/* SPDX-License-Identifier: MIT */
#include "table/plan.h"

#include "format/ruleset.h"
#include "format/suffix_list.h"
#include "sys/digest.h"
#include "sys/error.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

enum { ALIGNMENT = 128, PAGE = 4096, KEYS_LEAST = 3 };

/* A stride of 0 is the table's to choose. */
static const struct {
	uint32_t stride, least, most;
} shapes[SECTIONS_KNOWN] = {
	[SECTION_MEMBERS] = {sizeof(struct shm_member), 1, MEMBERS_MAX},
	[SECTION_LEASES] = {sizeof(struct shm_lease), 1, RECORDS_MAX},
	[SECTION_PLACES] = {sizeof(struct shm_place), 1, RECORDS_MAX},
	[SECTION_KEYS] = {sizeof(struct shm_entry), KEYS_LEAST, 3 * KEYS_MAX},
	[SECTION_NAMES] = {sizeof(struct shm_entry), KEYS_LEAST, 3 * VALUES_MAX},
	[SECTION_CELLS] = {sizeof(struct shm_cell), 1, VALUES_MAX + CELLS_SPARE},
	[SECTION_EVENTS] = {sizeof(struct shm_event), 1, 1 << 20},
	[SECTION_RULES] = {0, 2, 2},
	[SECTION_SUFFIXES] = {1, 1, SITES_LIST_MAX},
	[SECTION_TIES] = {sizeof(struct shm_tie), 1, RECORDS_MAX},
	[SECTION_ACCOUNTS] = {sizeof(struct shm_account), 1, ACCOUNTS_MAX},
};

static int sections_of(uint32_t format)
{
	return format == FORMAT_FIRST ? SECTION_TIES : SECTIONS_KNOWN;
}

static uint64_t round_up(uint64_t size, uint64_t unit)
{
	return (size + unit - 1) / unit * unit;
}

static bool is_prime(uint32_t number)
{
	for (uint32_t divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return false;
	return true;
}

/* Half the entries stay spare, so that all PROBES_MAX are taken once in 2^64 inserts. */
static uint32_t entries_for(uint32_t names)
{
	uint32_t count = 2 * names + 1;

	while (!is_prime(count))
		count++;
	return count;
}

static bool choose(uint32_t *size, uint32_t usual, uint32_t most, const char *what)
{
	if (*size > most)
		error_record(-EINVAL, "a table has room for at most %u %s, not %u", most, what,
		             *size);
	if (!*size)
		*size = usual;
	return *size <= most;
}

static uint64_t checksum(const struct shm_constants *constants)
{
	return checksum_of(constants, offsetof(struct shm_constants, checksum));
}

void plan_seal(struct shm_constants *constants)
{
	constants->checksum = checksum(constants);
}

int plan_make(const struct domlock_options *options, const void *suffixes, size_t suffixes_size,
              int64_t namespace_offset_ns, struct shm_constants *out)
{
	struct domlock_options room = *options;
	uint64_t secrets[3];

	if (!choose(&room.max_keys, 100000, KEYS_MAX, "keys") ||
	    !choose(&room.max_members, 256, MEMBERS_MAX, "members") ||
	    !choose(&room.max_leases, 16384, RECORDS_MAX, "leases") ||
	    !choose(&room.max_places, 16384, RECORDS_MAX, "places in line") ||
	    !choose(&room.max_rules, 10000, RULES_MAX, "rules") ||
	    !choose(&room.max_values, 256, VALUES_MAX, "values"))
		return -EINVAL;
	while (getrandom(secrets, sizeof(secrets), 0) < 0)
		if (errno != EINTR)
			return error_from_errno("get", "random bytes");

	uint32_t format = options->format ? (uint32_t)options->format : FORMAT_LATEST;
	uint32_t spare_members = (uint32_t)earlier(MEMBERS_SPARE, MEMBERS_MAX - room.max_members);
	uint32_t spare_places = (uint32_t)earlier(room.max_places / PLACES_PER_SPARE,
	                                          RECORDS_MAX - room.max_places);
	const uint32_t counts[SECTIONS_KNOWN] = {
		[SECTION_MEMBERS] = room.max_members + spare_members,
		[SECTION_LEASES] = room.max_leases,
		[SECTION_PLACES] = room.max_places + spare_places,
		[SECTION_KEYS] = entries_for(room.max_keys),
		[SECTION_NAMES] = entries_for(room.max_values + CELLS_SPARE),
		[SECTION_CELLS] = room.max_values + CELLS_SPARE,
		[SECTION_EVENTS] = EVENTS_KEPT,
		[SECTION_RULES] = 2,
		[SECTION_SUFFIXES] = (uint32_t)suffixes_size,
		[SECTION_TIES] = room.max_leases,
		[SECTION_ACCOUNTS] = room.max_members + spare_members + ACCOUNTS_SPARE,
	};
	uint32_t rule_room = format == FORMAT_FIRST ? RULE_ROOM_FIRST : RULE_ROOM_EXTENDED;
	uint32_t rules_stride = (uint32_t)round_up(sizeof(shm_word) + RULESET_ROOM_FIXED +
	                                                   (uint64_t)room.max_rules * rule_room,
	                                           ALIGNMENT);
	uint64_t end = sizeof(struct shm_header);

	*out = (struct shm_constants){
		.format = format,
		.features = options->flags & DOMLOCK_EXACT_HOST ? FEATURE_EXACT_HOST : 0,
		.seed = secrets[0],
		.digest_key = {secrets[1], secrets[2]},
		.created_unix_ns = clock_read(CLOCK_REALTIME),
		.suffixes_checksum = checksum_of(suffixes, suffixes_size),
		.max_keys = room.max_keys,
		.max_rules = room.max_rules,
		.max_values = room.max_values,
		.spare_members = spare_members,
		.spare_places = spare_places,
	};
	memcpy(out->magic, SHM_MAGIC, sizeof(out->magic));
	for (int i = 0; i < sections_of(format); i++) {
		uint32_t stride = shapes[i].stride ? shapes[i].stride : rules_stride;

		out->sections[i] = (struct shm_extent){end, counts[i], stride};
		end = round_up(end + (uint64_t)counts[i] * stride, ALIGNMENT);
	}
	out->size = round_up(end, PAGE);
	/* Second, so that a stop between the clocks makes a restore stricter. */
	out->created_ns = clock_read(CLOCK_MONOTONIC) - namespace_offset_ns;
	plan_seal(out);
	if (out->size > PTRDIFF_MAX)
		return error_set(-EINVAL, "such a table would not fit in this process's memory");
	return 0;
}

bool plan_is_sound(const struct shm_constants *constants)
{
	uint64_t end = sizeof(struct shm_header);

	for (int i = 0; i < sections_of(constants->format); i++) {
		const struct shm_extent *extent = &constants->sections[i];
		bool stride_fits = shapes[i].stride
		                           ? extent->stride == shapes[i].stride
		                           : extent->stride && extent->stride % ALIGNMENT == 0;

		if (!stride_fits || extent->count < shapes[i].least ||
		    extent->count > shapes[i].most || extent->offset % ALIGNMENT ||
		    extent->offset < end || extent->offset > constants->size)
			return false;
		end = extent->offset + (uint64_t)extent->count * extent->stride;
	}
	return end <= constants->size && constants->checksum == checksum(constants) &&
	       constants->max_keys <= constants->sections[SECTION_KEYS].count &&
	       constants->spare_members < constants->sections[SECTION_MEMBERS].count &&
	       constants->spare_places < constants->sections[SECTION_PLACES].count &&
	       (constants->format == FORMAT_FIRST ||
	        constants->sections[SECTION_TIES].count ==
	                constants->sections[SECTION_LEASES].count) &&
	       is_prime(constants->sections[SECTION_KEYS].count) &&
	       is_prime(constants->sections[SECTION_NAMES].count);
}
