#!/bin/sh
# SPDX-License-Identifier: MIT
# Checks each model exhaustively in each scene, and that it fails without each safeguard.
# Arguments name the models to check: table, bundle or quota. The default is all of them.
set -eu

models=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
failures=0

# scene NAME ERRORS DEFINITION..., of $model
scene() {
	name=$1 expected=$2
	shift 2
	for definition; do
		echo "#define $definition" | sed 's/=/ /'
	done | cat - "$models/$model.pml" >scene.pml
	spin -a scene.pml >spin.log || { cat spin.log; exit 1; }
	${CC:-cc} -O1 -w -DSAFETY -DNOREDUCE -DMEMLIM=8192 -o pan pan.c
	# -E: a process that is gone stops wherever it is.
	./pan -E -m100000 -w24 >pan.log || true
	errors=$(sed -n 's/.*errors: //p' pan.log)
	states=$(sed -n 's/ *\([0-9.e+]*\) states, stored.*/\1/p' pan.log)
	if [ "$expected" = 0 ]; then
		! grep -q -e 'Search not completed' -e 'too small' pan.log && [ "$errors" = 0 ]
	else
		grep -q 'assertion violated' pan.log
	fi && verdict=ok || verdict=FAILED
	printf '%-6s %-52s %10s states, %s errors\n' "$verdict" "$name" "$states" "$errors"
	[ "$verdict" = ok ] || { failures=$((failures + 1)) && cat pan.log; }
}

one_key='KEY_OF(p)=0'
two_keys='KEY_OF(p)=((p)==2)'
insert() { scene "$@" ENTRIES=2 WORDS=1 LIMIT=1 COMMITS=5 "$one_key"; }
recycle() { scene "$@" ENTRIES=1 WORDS=1 LIMIT=1 COMMITS=7 "$two_keys"; }
both() { scene "$@" ENTRIES=2 WORDS=1 LIMIT=1 COMMITS=5 "$two_keys"; }
limit() { scene "$@" ENTRIES=1 WORDS=2 COMMITS=4 "$one_key"; }

check_table() {
	insert "three insert one key" 0
	recycle "two keys recycle one entry" 0
	both "two keys insert and recycle in two entries" 0
	limit "the limit falls from 2 to 1" 0 LIMIT=2 NEW_LIMIT=1
	limit "the limit rises from 1 to 2" 0 LIMIT=1 NEW_LIMIT=2
	limit "a holder dies and writes late" 0 LIMIT=1 MORTAL
	recycle "a recycler dies and writes late" 0 MORTAL

	recycle "fails with no commit" 1 NO_COMMIT
	recycle "fails with no birth in vacant words" 1 NO_BIRTH
	insert "fails with no look for rivals" 1 NO_RIVAL_CHECK
	limit "fails with no second look at the rules" 1 LIMIT=2 NEW_LIMIT=1 NO_SECOND_LOOK
	recycle "fails with no second stage of death" 1 MORTAL NO_SECOND_STAGE
}

rivals='WANTS(p)=((p)==2->KEY_1:BOTH)'
holder_finder_revoker='WANTS(p)=((p)==0->BOTH:((p)==1->KEY_1:TO_REVOKE))'
race() { scene "$@" PROCESSES=3 WORDS=2 LIMIT=1 'ATTEMPTS(p)=1' "$rivals"; }
loss() { scene "$@" PROCESSES=2 WORDS=1 LIMIT=1 'ATTEMPTS(p)=2' "$rivals"; }
revoke() { scene "$@" PROCESSES=3 WORDS=1 LIMIT=1 'ATTEMPTS(p)=(2-(p))' "$holder_finder_revoker"; }

check_bundle() {
	race "two want both keys, and one the follower" 0
	loss "a holder of both expires, dies and writes late" 0 EXPIRES MORTAL=0
	revoke "a revoker dies, as the permit comes back" 0 MORTAL=2

	race "fails with a commit on the first entry alone" 1 NO_SECOND_COMMIT
	race "fails with an abort that leaves the lead" 1 NO_ABORT_OF_THE_LEAD
	race "fails with the lead reserved last" 1 LEAD_RESERVED_LAST
	race "fails with the lead released first" 1 LEAD_RELEASED_FIRST
	revoke "fails with a follower that outlives its lead" 1 MORTAL=2 NO_LOOK_AT_THE_LEAD
	revoke "fails with no second look after reading a tie" 1 NO_SECOND_LOOK_AT_THE_TIE
}

charge() { scene "$@" PROCESSES=2 TRIES=2 COUNT=3 'COST(p)=((p)+1)' SLICES=2 LAST_SLICE=5; }
crowd() { scene "$@" PROCESSES=3 TRIES=1 COUNT=2 'COST(p)=1' SLICES=1 LAST_SLICE=3; }
idle() { scene "$@" PROCESSES=2 TRIES=2 COUNT=1 'COST(p)=1' SLICES=1 LAST_SLICE=3 RECYCLER; }

check_quota() {
	charge "two costs are charged over two laps of the marks" 0
	crowd "three race for a quota's last unit" 0
	idle "a quota's key is recycled" 0

	crowd "fails with the check and the charge apart" 1 NO_SWAP_OF_THE_SUM
	crowd "fails with the mark written after the charge" 1 MARK_AFTER_THE_CHARGE
	charge "fails with no look for a later mark" 1 NO_LOOK_FOR_A_LATER_MARK
	idle "fails with no commit on keeping the key" 1 NO_COMMIT
}

[ $# != 0 ] || set -- table bundle quota
for model; do
	"check_$model"
done
[ $failures = 0 ]
