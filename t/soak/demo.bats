#!/usr/bin/env bats
# The demo over many seeds, and stopped at many moments.

load ../lib/sim

DEMO=$ROOT/share/sample/demo.json

setup_file() {
	sim_start
}

teardown_file() {
	sim_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "demo.sh fails, passes, and ends with a schedule and a report" {
	run -0 sh "$ROOT/share/sample/demo.sh" real
	same "$(grep -Eo '^(FAIL|OK|replay|report)' <<<"$output" | xargs)" 'FAIL OK FAIL replay report'
	[ -s build/demo/schedule.json ]
}

@test "over 20 seeds the buggy server fails every time, and the fixed one never" {
	for seed in {1..20}; do
		BUGGY=1 run -1 cd-run "$DEMO" --seed "$seed"
		has "$(field violation .rule)" 'dupSuccess()'
		run -0 cd-run "$DEMO" --seed "$seed"
	done
}

# Whether no process that cd-run started is left; the idle watcher ends by itself.
all_gone() {
	! grep -qsa "MARK=$BATS_TEST_TMPDIR" /proc/[0-9]*/environ
}

@test "a signal at any moment leaves no process, phone or file behind" {
	mkdir tmp
	for step in {0..23}; do
		signal=$( ((step % 2)) && echo INT || echo TERM)
		TMPDIR=$PWD/tmp MARK=$BATS_TEST_TMPDIR run timeout --preserve-status -s "$signal" \
			"$(awk -v step="$step" 'BEGIN { print 0.01 * 1.3 ^ step }')" cd-run "$DEMO" --repeat 1000
		same "$status" $((128 + $(kill -l "$signal")))
		same "$(cd-ls | grep -c '"device"')" 0
		eventually all_gone
		same "$(ls tmp)" ''
	done
}
