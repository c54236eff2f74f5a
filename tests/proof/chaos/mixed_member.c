/* SPDX-License-Identifier: MIT */
/* A process of a mixed run that has the other library. Only test_chaos starts it. */
#include "proof/chaos/mixed.h"
#include "support/child.h"

int main(int argc, char **argv)
{
	REQUIRE(argc == 2);
	mixed_resume(argv[1]);
}
