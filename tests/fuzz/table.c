/* SPDX-License-Identifier: MIT */
/*
 * Opens and uses a damaged table. An input is a list of steps, each of which
 * damages a word or makes a call; the first call opens the table. Whatever the
 * table holds, a call returns, and gives 0 or an error that the header lists.
 */
#include "fuzz/fuzz.h"
#include "fuzz/specimen.h"
#include "fuzz/visitors.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define HOUR (INT64_C(3600) * 1000000000)

enum { STEP_SIZE = 6, STEPS_MAX = 64, PERMITS_KEPT = 8, BRIEF_NS = 50000, EVENTS_READ = 32 };

static struct run {
	const char *path;
	domlock *dl;
	bool is_damaged;
	domlock_permit permits[PERMITS_KEPT];
	unsigned grants;
	domlock_ticket ticket;
} run;

static int judge(int code)
{
	static const int usual[] = {0,       -EAGAIN, -ETIMEDOUT, -ENOSPC, -ESTALE,
	                            -ENOENT, -EINVAL, -ESRCH,     -EROFS};
	bool is_known = run.is_damaged && (code == -EUCLEAN || code == -EPROTO);

	for (size_t i = 0; i < sizeof(usual) / sizeof(*usual); i++)
		is_known |= code == usual[i];
	if (!is_known)
		fprintf(stderr, "%d: %s\n", code, domlock_explain(code));
	HOLDS(is_known);
	HOLDS(code != -EUCLEAN || strstr(domlock_explain(code), "damaged") ||
	      strstr(domlock_explain(code), "fault"));
	return code;
}

static void on_problem(const char *problem, const char *cure, void *context)
{
	(void)context;
	HOLDS(run.is_damaged && *problem && *cure);
}

/* ---- Calls. `which` picks a key, a value or a permit, and `how` a variation. ---- */

static void keep(const struct domlock_result *result)
{
	HOLDS(!result->status == !!result->permit);
	HOLDS(result->reason <= DOMLOCK_BLOCKED && result->previous <= DOMLOCK_REVOKED);
	HOLDS((!result->scope || is_scope(result->scope)) && result->window_ns >= 0);
	if (result->permit)
		run.permits[run.grants++ % PERMITS_KEPT] = result->permit;
}

/* A request, and the arrays that it points to. */
struct form {
	struct domlock_request request;
	struct domlock_target targets[DOMLOCK_ALL_MAX];
	const char *addresses[DOMLOCK_ALL_MAX];
};

/* `which` picks the first target, and how far apart the others are. */
static struct domlock_request *fill(struct form *form, unsigned which, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		unsigned number = which + (unsigned)i * (1 + which / SPECIMEN_TARGETS);

		form->targets[i] = *specimen_target(number);
		form->addresses[i] = specimen_address(number);
	}
	form->request = (struct domlock_request){.size = sizeof(form->request),
	                                         .targets = form->targets,
	                                         .count = count,
	                                         .addresses = form->addresses};
	return &form->request;
}

/* Takes its terms from the middle six bits of `how`. */
static void ask(struct domlock_request *request, unsigned how)
{
	struct domlock_result result = {.size = sizeof(result)};

	request->timeout_ns = how / 2 % 8 == 1 ? BRIEF_NS : 0;
	request->cost = how / 2 % 8 == 2 ? 3 : 0;
	request->ttl_ns = how & 16 ? (how & 32 ? 1 : HOUR) : 0;
	request->flags |= how & 64 ? DOMLOCK_TOKEN : 0;
	judge(domlock_acquire_any(run.dl, request, &result));
	keep(&result);
}

static void acquire(unsigned which, unsigned how)
{
	struct form form;

	ask(fill(&form, which, 1 + how % 2), how);
}

static void acquire_all(unsigned which, unsigned how)
{
	struct form form;

	fill(&form, which, how & 128 ? DOMLOCK_ALL_MAX : 2 + how % 2)->flags = DOMLOCK_ALL;
	ask(&form.request, how);
}

static void charge(unsigned which, unsigned how)
{
	struct form form;

	fill(&form, which, 1 + how % 4)->flags = DOMLOCK_ALL;
	judge(domlock_charge(run.dl, &form.request, how & 4 ? DOMLOCK_COST_MAX : 1));
}

static void wait_in_line(unsigned which, unsigned how)
{
	struct domlock_result result = {.size = sizeof(result)};
	struct form form;
	struct domlock_request *request = fill(&form, which, 1 + how / 2 % 3);

	request->timeout_ns = DOMLOCK_FOREVER;
	request->flags = how & 64 ? 0 : DOMLOCK_ALL;
	if (how % 2)
		judge(domlock_cancel(run.dl, run.ticket));
	judge(domlock_submit(run.dl, request, &run.ticket));
	if (judge(domlock_next_result(run.dl, &result)) == 0 && result.status != -ECANCELED) {
		judge(result.status);
		keep(&result);
	}
}

static void use_a_permit(unsigned which, unsigned how)
{
	domlock_permit permit = run.permits[which % PERMITS_KEPT];
	int64_t left_ns;

	judge(domlock_holds(run.dl, permit, &left_ns));
	judge(domlock_renew(run.dl, permit, HOUR));
	judge(how % 2 ? domlock_release_and_pause(run.dl, permit, HOUR)
	              : domlock_release(run.dl, permit));
}

static void pace(unsigned which, unsigned how)
{
	static const struct domlock_target every_site = {"*", 1, DOMLOCK_SITE};
	const struct domlock_target *target =
		how / 4 % 16 == 1 ? &every_site : specimen_target(which);

	if (how % 4 == 0)
		judge(domlock_pause(run.dl, target, HOUR));
	else if (how % 4 == 1)
		judge(domlock_resume(run.dl, target));
	else if (how % 4 == 2)
		judge(domlock_learn_delay(run.dl, target, HOUR, HOUR));
	else
		judge(domlock_forget(run.dl, target));
}

static int note_member(const struct domlock_member_info *member, void *id)
{
	*(uint64_t *)id = member->id;
	return 1;
}

/* On a target, on a permit, on both, or on a target for the first member. */
static void report(unsigned which, unsigned how)
{
	struct domlock_answer answer = specimen_answer(how);
	unsigned way = how / SPECIMEN_ANSWERS % 4;

	answer.target = way == 1 ? NULL : specimen_target(which);
	if (way == 3 && domlock_list_members(run.dl, note_member, &answer.member) < 0)
		answer.member = UINT64_MAX;
	judge(domlock_report(run.dl, way == 1 || way == 2 ? run.permits[which % PERMITS_KEPT] : 0,
	                     &answer));
}

static int revoke_member(const struct domlock_member_info *member, void *context)
{
	(void)context;
	judge(domlock_revoke_member(run.dl, member->id, NULL));
	return 0;
}

static void clear_up(unsigned which, unsigned how)
{
	if (how % 3 == 0)
		judge(domlock_sweep(run.dl, NULL));
	else if (how % 3 == 1)
		judge(domlock_revoke(run.dl, specimen_target(which), NULL));
	else
		judge(domlock_list_members(run.dl, revoke_member, NULL));
}

static void change_rules(unsigned which, unsigned how)
{
	static const char *const lines[] = {"raw:wide limit=1024",
	                                    "raw:lost group=kin",
	                                    "* gap=366d interval=366d",
	                                    "raw:* limit=5",
	                                    "raw:metered rate=1/1ms,8/1h",
	                                    "* rate=3/366d",
	                                    "ip:* group=kin",
	                                    "total:* interval=1h",
	                                    "raw:* gap_factor=1000 max_pause=366d"};
	const char *line = lines[which % (sizeof(lines) / sizeof(*lines))];

	if (how % 3 == 0)
		judge(domlock_rules_set(run.dl, line));
	else if (how % 3 == 1)
		judge(domlock_rules_load(run.dl, line, strlen(line), NULL));
	else
		judge(domlock_rules_remove(run.dl, "raw:kin/*"));
}

static void use_a_value(unsigned which, unsigned how)
{
	const char *name = specimen_value_name(which);
	const struct domlock_write write = {.size = sizeof(write),
	                                    .flags = how & 2 ? DOMLOCK_EPHEMERAL : 0,
	                                    .fence = how & 4 ? run.permits[0] : 0};
	char data[DOMLOCK_VALUE_MAX];

	judge(domlock_value_get(run.dl, name, data, &(size_t){sizeof(data)}, NULL));
	judge(how % 2 ? domlock_value_delete(run.dl, name, &write)
	              : domlock_value_set(run.dl, name, "x", 1, &write, NULL));
}

static void watch(unsigned which, unsigned how)
{
	struct domlock_event event = {.size = sizeof(event)};
	uint32_t types = DOMLOCK_EVENT_ALL | DOMLOCK_EVENT_INCIDENT |
	                 (how & 4 ? DOMLOCK_WATCH_SCOPES : 0) |
	                 (how & 8 ? DOMLOCK_WATCH_HISTORY : 0);

	judge(domlock_watch(run.dl, how % 4 ? types : 0));
	judge(domlock_await_label(run.dl, "nobody", (int)which % 2, 0));
	for (int i = 0; i < EVENTS_READ && judge(domlock_next_event(run.dl, &event)) == 0; i++)
		HOLDS(event.name_length <= DOMLOCK_NAME_MAX && !event.name[event.name_length] &&
		      !event.label[DOMLOCK_LABEL_MAX]);
}

static void inspect(unsigned which, unsigned how)
{
	struct domlock_description description = {.size = sizeof(description)};
	struct domlock_stats stats = {.size = sizeof(stats)};
	const struct domlock_target *target = specimen_target(which);
	int needs_addresses = domlock_needs_addresses(run.dl);
	char *text;

	judge(domlock_describe(run.dl, target, &description));
	judge(domlock_peek(run.dl, target, NULL));
	judge(needs_addresses == 1 ? 0 : needs_addresses);
	judge(domlock_list_needs(run.dl, target, specimen_address(which), on_need, NULL));
	judge(domlock_list_keys(run.dl, target, 0, on_key, &(bool){is_scope(target->kind)}));
	judge(domlock_list_keys(run.dl, NULL, how & (DOMLOCK_IDLE_TOO | DOMLOCK_SCOPES_TOO), on_key,
	                        &(bool){how & DOMLOCK_SCOPES_TOO}));
	judge(domlock_list_members(run.dl, on_member, NULL));
	judge(domlock_list_labels(run.dl, on_label, NULL));
	judge(domlock_list_values(run.dl, on_value, NULL));
	judge(domlock_get_stats(run.dl, &stats));
	judge(domlock_check(run.dl, on_problem, NULL));
	if (judge(domlock_rules_dump(run.dl, &text)) == 0)
		domlock_free(text);
}

static bool reopen(uint64_t flags)
{
	const struct domlock_options options = {.size = sizeof(options), .flags = flags};

	domlock_close(run.dl);
	return judge(domlock_open(run.path, &options, &run.dl)) == 0;
}

static void start_again(unsigned which, unsigned how)
{
	(void)which;
	reopen(how % 4 ? DOMLOCK_EXISTING : DOMLOCK_READ_ONLY);
}

static void (*const calls[])(unsigned which, unsigned how) = {
	acquire, acquire, wait_in_line, use_a_permit, pace,   clear_up, change_rules, use_a_value,
	watch,   inspect, start_again,  acquire_all,  charge, report,   report,
};

enum { CALLS = sizeof(calls) / sizeof(*calls) };

static void take_step(const uint8_t step[STEP_SIZE])
{
	if (step[0] % 2) {
		run.is_damaged = true;
		specimen_damage(step[1], (uint16_t)(step[2] | step[3] << 8), step[4], step[5]);
		if (!run.dl && step[0] / 2 % 4)
			specimen_reseal();
	} else if (run.dl || reopen(DOMLOCK_EXISTING)) {
		calls[step[1] % CALLS](step[2], step[3]);
	}
}

/* A file that a damaged table saves must not be one that stops a boot. */
static void save_and_restore(void)
{
	char path[PATH_MAX];
	/* Only a forged header can have these sizes wrong. */
	const struct domlock_options options = {.size = sizeof(options),
	                                        .flags = DOMLOCK_NO_TABLE,
	                                        .max_rules = 100,
	                                        .max_values = 100,
	                                        .saved_state = path};
	domlock *copy;

	snprintf(path, sizeof(path), "%s.state", run.path);
	if (judge(domlock_save(run.dl, path, 0)) != 0)
		return;

	int code = domlock_open(NULL, &options, &copy);

	unlink(path);
	if (code)
		fprintf(stderr, "%d: %s\n", code, domlock_explain(code));
	HOLDS(code == 0);
	domlock_close(copy);
}

/* So that any damage is met, whichever calls the input has. */
static void try_everything(void)
{
	inspect(0, DOMLOCK_IDLE_TOO | DOMLOCK_SCOPES_TOO);
	save_and_restore();
	for (unsigned key = 0; key < SPECIMEN_TARGETS; key++) {
		acquire(key, 0);
		charge(key, 0);
		report(key, key);
		pace(key, 3);
	}
	watch(0, 1 | 4 | 8);
	for (unsigned value = 0; value < SPECIMEN_VALUES; value++)
		use_a_value(value, 0);
	wait_in_line(0, 0);
	clear_up(0, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run = (struct run){.path = specimen_restore()};
	for (size_t i = 0; i < size / STEP_SIZE && i < STEPS_MAX; i++)
		take_step(data + i * STEP_SIZE);
	if (run.dl || reopen(DOMLOCK_EXISTING))
		try_everything();
	domlock_close(run.dl);
	return 0;
}
