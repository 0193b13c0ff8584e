# Under `make test-real`, these take the place of the simulator's helpers, so that the tests tagged
# "real" run unchanged on the SDK's emulators. CD_TEST_API chooses the API level.
# shellcheck shell=bash disable=SC2154 # bats sets its own variables

sim_start() {
	export CD_STATE_DIR=$BATS_FILE_TMPDIR/state CD_TEST_STATE_DIR=$BATS_FILE_TMPDIR/state
}

sim_stop() {
	cd-down --all >/dev/null
}

# The phone is a clone of the caller's, and so is root from the start.
sim_boot() {
	local records
	records=$(cd-up --json --api "${1:-${CD_TEST_API:-34}}" ${2:+--tag "$2"}) || fail "$records" || return
	SERIAL=$(output=$records field device .serial)
	export SERIAL
}

sim_heal() {
	:
}

simctl() {
	fail "a test that pulls the simulator's levers cannot be tagged real"
}
