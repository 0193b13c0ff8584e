#!/usr/bin/env bats
# The self-test against many broken behaviours, and a whole bundle replayed.

load ../lib/selftest

setup_file() {
	sim_start
}

teardown_file() {
	sim_stop
}

@test "each of twelve broken behaviours fails the check of its name" {
	SERIAL=$(cd-up --profiles fold5-main | jq -r 'select(.type == "device").serial')
	export SERIAL
	breaks install disk-full --times 1
	breaks link ignore 'start.*crewnotes://'
	breaks rotate ignore 'user-rotation lock'
	breaks dark ignore 'uimode night yes'
	breaks font ignore 'settings put system font_scale'
	breaks locale ignore set-app-locales
	breaks fold ignore 'wm size 904'
	breaks battery ignore '^console power capacity'
	breaks sensor ignore '^console sensor set'
	breaks slow fail '^tc qdisc (add|replace)'
	breaks crash ignore '^am crash'
	breaks standby ignore set-standby-bucket
	cd-down
}

@test "the whole self-test passes on API 31, 34 and 36, and its bundles replay" {
	for api in 31 34 36; do
		run -0 cd-doctor --api $api --bundle "$BATS_TEST_TMPDIR/bundle.jsonl"
		same "$(replay "$BATS_TEST_TMPDIR/bundle.jsonl")" ""
	done
}
