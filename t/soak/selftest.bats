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

@test "broken traffic, trust, load and screencap fail their checks, and a lost fast path warns" {
	SERIAL=$(cd-up --api 34 | jq -r 'select(.type == "device").serial')
	export SERIAL
	breaks proxy ignore 'settings put global http_proxy 10'
	breaks https ignore '^nsenter .*mount --bind'
	breaks load ignore '^am broadcast'
	breaks screencap fail '^screencap'
	sim_fault fail '^ip link add .* type ifb'
	sim_fault ignore '^console proxy set'
	run -0 cd-doctor --only incoming,sockets
	same "$(field check 'select(.status == "warn").name' | xargs)" "incoming sockets"
	sim_heal
	cd-down
}

@test "the whole self-test passes on API 31, 34 and 36, and its bundles replay" {
	for api in 31 34 36; do
		run -0 cd-doctor --api $api --bundle "$BATS_TEST_TMPDIR/bundle.jsonl"
		same "$(replay "$BATS_TEST_TMPDIR/bundle.jsonl")" ""
	done
}
