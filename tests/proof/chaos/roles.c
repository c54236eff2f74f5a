/* SPDX-License-Identifier: MIT */
#include "proof/chaos/roles.h"

void run_role(int index, uint32_t stream)
{
	struct post *post = witness_enter(index);
	struct dice dice = dice_make(stream);

	if (index == RULER)
		run_ruler(post, dice);
	if (index == AUDITOR)
		run_auditor(post, dice);
	run_worker(post, dice);
}
