#!/usr/bin/env bats
# 1,000 mixed commands on phones that misbehave at random.

load ../lib/sim
load ../lib/hostile

setup_file() {
	sim_start
}

teardown_file() {
	sim_heal
	sim_stop
}

@test "400 commands on API 34" {
	hostile_phone 34 34
	hostile_commands 400
}

@test "200 commands on API 28" {
	hostile_phone 28 28
	hostile_commands 200
}

@test "200 commands on API 31" {
	hostile_phone 31 31
	hostile_commands 200
}

@test "200 commands on API 36" {
	hostile_phone 36 36
	hostile_commands 200
}
