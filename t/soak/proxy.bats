#!/usr/bin/env bats
# The proxy's acceptance runs over many seeds.

load ../lib/common
load ../lib/proxy
load ../lib/contacts

setup_file() { start_radicale; }
teardown_file() { stop_spawned; }
setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { stop_spawned; }

@test "vdirsyncer and Radicale raise no alarm over 10 seeds" {
	for seed in {1..10}; do
		start_proxy "$RADICALE" --lose-acks 0.3 --seed "$seed"
		sync_contacts
		stop_proxy
		same "$(contacts_stored)" "12 12"
		cd-judge --log log.jsonl
	done
}

@test "over 20 seeds the hammer always fails the buggy server and never the fixed one" {
	start_sample
	fixed=$SAMPLE
	start_sample --buggy
	for seed in {1..20}; do
		run -0 cd-hammer --url "$fixed" --seed "$seed"
		run -1 cd-hammer --url "$SAMPLE" --seed "$seed"
		get -X POST "$fixed/reset" "$SAMPLE/reset"
	done
}
