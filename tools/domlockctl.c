/* SPDX-License-Identifier: MIT */
#include "commands/commands.h"

static const struct command top_command = {
	.name = "top",
	.summary = TOP_SUMMARY,
	.helper = "domlockctl-top",
};

/* In the order of --help. */
static const struct command *const commands[] = {
	&run_command,          &report_command,     &status_command,
	&top_command,          &members_command,    &watch_command,
	&metrics_command,      &key_command,        &shard_command,
	&rules_load_command,   &rules_dump_command, &rules_set_command,
	&rules_remove_command, &pause_command,      &resume_command,
	&delay_command,        &forget_command,     &charge_command,
	&revoke_command,       &value_get_command,  &value_set_command,
	&value_delete_command, &value_list_command, &create_command,
	&save_command,         &list_command,       &check_command,
	&sweep_command,        &remove_command,     NULL,
};

int main(int argc, char **argv)
{
	return command_main(commands, argc, argv);
}
