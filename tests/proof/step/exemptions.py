# SPDX-License-Identifier: MIT
"""The writes that no scenario steps, as unstepped.py names them, and why."""

NAMES_BY_REASON = {
    "are to private memory, not to the table": [
        "descriptor_adopt: atomic_store descriptor->is_superseded",
        "descriptor_adopt: atomic_store other->is_superseded",
        "domlock_sweep: atomic_exchange dl->has_reported_sweep",
        "get_suffixes: atomic_compare_exchange_strong sites->suffixes",
        "health_verify: atomic_store table->fault",
        "health_verify: atomic_store table->healthy_until",
        "held_keys_note: atomic_compare_exchange_strong held->by_lease",
        "held_keys_note: mark_raise held->mark",
        "keeper_stop: atomic_store keeper->is_closing",
        "last_host_key: atomic_store_explicit last->memo",
        "last_host_new_serial: atomic_fetch_add issued",
        "match: atomic_store key->memo",
        "member_join: atomic_store table->has_joined",
        "member_leave: atomic_store table->has_joined",
        "pool_note_free: atomic_store_explicit pool->last_freed",
        "pool_note_free: atomic_store_explicit pool->lowest_free",
        "pool_search_below: atomic_store_explicit pool->lowest_free",
        "refresh: atomic_exchange limiter->rules",
        "requests_finish: atomic_store request->is_finished",
        "rules_forget: atomic_exchange limiter->rules",
        "wait_shutdown: atomic_store waits->is_shut",
        "watch_wake_label_waiters: atomic_fetch_add watch->rounds",
    ],
    "are to a file that has no name yet, which is stepped by system calls": [
        "fill: shm_put header->last_token",
        "pause_until: shm_put ref.entry->words[WORD_PAUSED]",
        "put_in_annex: entry_add_hint ref",
        "put_in_annex: shm_put annex[which]",
        "put_word: shm_put ref.entry->words[which]",
        "restore_delay: shm_put restorer->limiter.table.header->has_had_host_delays",
        "restore_rests: shm_put word",
        "restore_sites_pause: shm_put table->header->sites_paused_until",
        "restore_value: shm_put table->header->last_version",
        "resume_counter: shm_put counter",
        "window_import: shm_put window_word",
    ],
    "store the zero that a new keeper, which the tracer lets run first, has just stored": [
        "member_join: shm_put me->heartbeat",
        "member_join: shm_put me->wants_lease",
    ],
    "is made by a new keeper, while the tracer holds the thread that started it": [
        "robust_arm: atomic_store word",
    ],
    "needs a line of hundreds of members, and the tracer can follow only a few": [
        "queues_doze: shm_put table->me->heartbeat",
    ],
}

EXEMPTIONS = {name: reason for reason, names in NAMES_BY_REASON.items() for name in names}
