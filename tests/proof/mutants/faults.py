# SPDX-License-Identifier: MIT
"""The faults that `make mutants` plants, and the test that catches each.

A fault changes what a function gets from one of its calls. It names no file or
line, so it still applies after the code around the call is edited or moved.
"""

from typing import NamedTuple

CHAOS = "limits_hold_and_nothing_is_lost_under_kills_stops_and_rule_changes"
# The witness may see a key that is not really held in any of these ways first.
NOT_HELD = "a live holder lost its permit|and a limit of|had the token"


class Fault(NamedTuple):
    name: str
    callers: str  # functions in src/, with spaces between; each must make the call
    callee: str
    wrong: str  # replaces each such call; $call is the call, and $arguments what it is given
    test: str  # a scenario of ../step, or CHAOS
    complaint: str  # a regular expression, so that failing for another reason does not count

    @property
    def program(self) -> str:
        return "tests/proof/" + ("chaos/test_chaos" if self.test == CHAOS else "step/test_step")


FAULTS = [
    Fault("grant_ignores_its_commit",
          "commit", "entry_commit", "($call, true)",
          "acquire_with_token", "a later holder has an earlier token"),
    Fault("grant_does_not_commit",
          "commit", "entry_commit", "entry_is_current($arguments)",
          "acquire_that_recycles", "another key has lost its holder"),
    Fault("no_second_look_at_the_rules",
          "commit", "rules_generation", "reservation->parts[0]->policy->generation",
          "repeat_acquire", "a blocked key with no holder got one"),
    Fault("grant_time_is_overwritten",
          "stamp", "shm_swap", "($call || true)",
          "paced_acquire_in_a_group", "two grants came within one interval"),
    Fault("pause_does_not_commit",
          "commit_word", "entry_commit", "true",
          "acquire_that_recycles", "another key has lost its pause"),
    Fault("grant_that_races_a_delay_is_not_timed",
          "time_latest_grant", "shm_swap", "(void)0",
          "learn_a_delay_on_an_idle_key", "went untimed"),
    Fault("unnamed_lease_is_a_straggler",
          "read_straggler", "lease_is_named", "true",
          "acquire_with_a_regrouped_keys_record", "its record's last use"),
    Fault("read_does_not_commit",
          "read_at", "entry_commit", "entry_is_current($arguments)",
          "fenced_write", "a deposed leader wrote"),
    Fault("refusal_does_not_commit",
          "refuse", "entry_commit", "entry_is_current($arguments)",
          "first_fenced_write", "a deposed leader wrote"),
    Fault("insert_ignores_rivals",
          "settle", "entry_match", "(!first.entry && $call)",
          "first_acquire", "the same name as another"),
    Fault("live_claim_is_taken_over",
          "weigh", "claim_is_abandoned", "true",
          "first_acquire", "another key has lost its holder"),
    Fault("dead_claim_is_kept",
          "weigh", "claim_is_abandoned", "false",
          "first_acquire", "a key's entry is lost"),
    Fault("release_rings_nobody",
          "permit_release", "line_ring", "(void)0",
          "release_to_a_waiter", "the waiter was not woken"),
    Fault("ring_wakes_nobody",
          "member_ring", "futex_wake_all", "(member == table->self && $call)",
          "release_to_a_waiter", "the waiter was not woken"),
    Fault("no_look_after_the_ringer_dies",
          "patrol", "agenda_patrol", "(void)0",
          "release_to_a_waiter", "a waiter is kept from a free permit"),
    Fault("grant_keeps_the_turn",
          "end_turn", "turns_note_grant", "(void)0",
          "keeper_passes_the_turn_on", "the turn did not pass on"),
    Fault("turn_passes_without_a_ring",
          "place_update", "line_ring_front", "(void)0",
          "keeper_passes_the_turn_on", "the turn did not pass on"),
    Fault("free_lease_wakes_nobody",
          "shortage_end", "wake_the_next", "(void)0",
          "release_to_a_waiter_for_a_lease", "did not get the lease"),
    Fault("keeper_sleeps_without_a_last_look_at_the_leases",
          "do_chores", "lease_recover", "-1",
          "keeper_finds_no_lease", "the lease went unnoticed"),
    Fault("shortage_outlasts_the_start_of_a_release",
          "permit_release", "shortage_relieve", "(void)0",
          "release_the_last_lease", "refused for want of a lease"),
    Fault("block_is_dropped_under_old_rules",
          "fit_blocks", "rules_generation", "part->policy->generation",
          "acquire_as_a_block_empties", "a resting permit was forgotten"),
    Fault("rules_generation_does_not_rise",
          "rules_publish", "atomic_load", "0",
          "change_a_rule", "the limit is 2"),
    Fault("sweep_frees_a_busy_lease",
          "sweep_leases", "owner_is_gone", "true",
          "repeat_acquire", "has a bad word"),
    Fault("sweep_forgets_places",
          "sweep_places", "pool_free", "0",
          "join_a_line", "places are lost"),
    Fault("remove_does_not_lock_the_slots",
          "remove_file", "file_try_lock", "!file_is_locked($arguments)",
          "remove_a_table", "was removed or replaced"),
    Fault("later_targets_are_left_out",
          "grant_try_all", "attempt_bundle", "(count = 1, $call)",
          CHAOS, "and a limit of"),
    Fault("address_is_left_out",
          "add_scopes", "key_in_scope", "($call && scope != DOMLOCK_ADDRESS)",
          CHAOS, "and a limit of"),
    Fault("scope_counts_no_holders",
          "bundle_line_up goes_before", "takes_word", "!(*($arguments)).id.scope",
          CHAOS, "and a limit of"),
    Fault("only_the_lead_commits",
          "commit", "entry_commit", "(i || $call)",
          CHAOS, NOT_HELD),
    Fault("leases_are_not_tied",
          "fill_leases", "ties_make", "(void)0",
          CHAOS, NOT_HELD),
    Fault("lead_is_taken_for_lost",
          "read_lead", "lease_is_named", "false",
          CHAOS, NOT_HELD),
    Fault("grant_is_not_charged",
          "spend", "quota_take", "0",
          CHAOS, "quota of"),
    Fault("cost_is_charged_as_one",
          "take", "caller_cost", "1",
          CHAOS, "quota of"),
    Fault("only_the_first_window_is_charged",
          "quota_take", "rate_windows", "1",
          CHAOS, "of its long quota"),
    Fault("marks_age_too_fast",
          "window_tally", "mark_age", "($call << 1)",
          CHAOS, "quota of"),
    Fault("key_is_recycled_with_its_quota_in_use",
          "judge_key", "annex_kept_until", "0",
          CHAOS, "quota of"),
    Fault("later_charge_is_dropped",
          "charge_entry", "quota_overdraw", "0",
          CHAOS, "quota of"),
    # A fault in a header rebuilds most of the library, so these come last.
    Fault("stopped_waiter_is_not_passed_over",
          "line_check_waiter place_holds_up_newcomer", "place_is_silent", "($call && false)",
          "join_a_line", "the others are kept from a free permit"),
    Fault("record_generation_does_not_rise",
          "pool_take_at", "record_generation", "0",
          "reclaim_from_the_dead", "one permit was reclaimed 2 times"),
]
