#!/usr/bin/env bats
# The tools on a phone that misbehaves at random. t/soak/hostile.bats is the long run.

load lib/sim
load lib/hostile

setup_file() {
	sim_start
}

teardown_file() {
	sim_heal
	sim_stop
}

# outcomes SEED: which of 20 looks at a new phone find a service.
outcomes() {
	sim_plug
	simctl "$SERIAL" hostile "$1"
	simctl "$SERIAL" shell 'repeat=20; while ((repeat--)); do service check window; done' </dev/null
}

@test "a seed decides the faults" {
	first=$(outcomes 3)
	has "$first" "not found"
	same "$(outcomes 3)" "$first"
	[ "$(outcomes 1)" != "$first" ]
}

@test "mixed commands never hang, repeat input or claim a false success" {
	hostile_phone 1
	hostile_commands 33
}
