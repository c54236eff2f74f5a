/* SPDX-License-Identifier: MIT */
#ifndef TOOLS_COMMANDS_H
#define TOOLS_COMMANDS_H

#include "common/command.h"

#define TOP_SUMMARY "Show the keys in use, live, with grant rates"

extern const struct command charge_command, check_command, create_command, delay_command,
	forget_command, key_command, list_command, members_command, metrics_command, pause_command,
	remove_command, report_command, resume_command, revoke_command, rules_dump_command,
	rules_load_command, rules_remove_command, rules_set_command, run_command, save_command,
	shard_command, status_command, sweep_command, value_delete_command, value_get_command,
	value_list_command, value_set_command, watch_command;

#endif
