#!/usr/bin/env bats
# The demo's scenario, with each unconfirmed fast path broken in turn before the phones start.
# shellcheck disable=SC2030,SC2031,SC2154 # each test sets its own SERIAL; bats sets $stderr

load ../lib/fleet
load ../lib/proxy

DEMO=$ROOT/share/sample/demo.json

setup_file() {
	sim_start
	cd-avd prepare --image 34 >/dev/null 2>&1
}

teardown_file() {
	sim_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	stop_spawned
	sim_heal
	cd-down --all >/dev/null
}

# up_with FAULT...: two phones that have that fault from their start.
up_with() {
	simctl all fault "$@"
	up --count 2 --api 34 --allow-no-helper
}

# The buggy server fails for its own reason, and the fixed one passes with both phones' uploads.
verdicts_are_right() {
	BUGGY=1 run -1 cd-run -s all "$DEMO" --repeat 1
	has "$(field violation .rule)" 'dupSuccess()'
	cd-app -s all dev.crewdeck.notes clear >/dev/null
	run -0 cd-run -s all "$DEMO" --repeat 1 --log log.jsonl
	same "$(jq -r 'select(.path == "/upload").device' log.jsonl | sort -u | wc -l)" 2
}

@test "the helper cannot start" {
	up_with helper-start
	same "$(field device .via | xargs)" "fallback fallback"
	verdicts_are_right
}

@test "the helper cannot start on the phones that cd-run starts for itself" {
	simctl all fault helper-start
	BUGGY=1 run -1 --separate-stderr cd-run "$DEMO" --count 2 --repeat 1
	same "$(field device .via | xargs)" "fallback fallback"
	has "$(field violation .rule)" 'dupSuccess()'
}

@test "the helper starts but is blind" {
	up_with helper-blind
	same "$(field device .via | xargs)" "fallback fallback"
	verdicts_are_right
}

@test "the console refuses proxy set" {
	up_with fail '^console proxy set'
	start_sample
	run -0 cd-proxy --target "$SAMPLE" --port 0 --control < <(:)
	same "$(field capture .apps | xargs)" "setting setting"
	verdicts_are_right
}

@test "the kernel cannot shape incoming traffic" {
	up_with fail '^ip link add .* type ifb'
	run -0 cd-net -s all slow
	same "$(grep -c '"directions":\["out"\]' <<<"$output")" 2
	cd-env -s all reset >/dev/null
	# The scenario draws its networks by chance, so allow only the one that is broken.
	cp "${DEMO%/*}"/{add-item.yaml,notes.rules.json} .
	jq '.network.states = ["slow"]' "$DEMO" >slow.json
	simctl "$SERIAL" history >/dev/null
	DEMO=slow.json verdicts_are_right
	has "$(simctl "$SERIAL" history)" "type ifb"
}

@test "the identity probe fails" {
	up_with fail '^am broadcast .*dev.crewdeck.identity'
	same "$(grep -c "no app could be asked" <<<"$stderr")" 2
	verdicts_are_right
}

@test "the clones' identities clash" {
	up_with same-random
	same "$(grep -c "restarting its framework" <<<"$stderr")" 1
	same "$(field device '.androidId // empty' | sort -u | wc -l)" 2
	verdicts_are_right
}
