#!/usr/bin/env bats
# Many fleets, with kills at random moments.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/fleet

setup_file() {
	sim_start
	cd-avd prepare --image 34 >/dev/null 2>&1
}

teardown_file() {
	sim_stop
}

# Kill a process that the test started, after 0 to MS milliseconds, if it still runs.
kill_within() {
	sleep "$((RANDOM % $2))e-3"
	kill -s "$3" "$1" 2>/dev/null || true
	wait "$1" || true
}

settled() {
	cd-down --all >/dev/null && nothing_left 2>/dev/null
}

@test "cycles of up and down with random kills leave nothing, and spare a bystander" {
	RANDOM=${SEED:-1}
	setsid sleep 3600 3>&- &
	local bystander=$! signals=(KILL TERM HUP) pid
	for ((cycle = 0; cycle < ${CYCLES:-100}; cycle++)); do
		cd-up --count 2 --api 34 >/dev/null 2>&1 3>&- &
		pid=$!
		case $((RANDOM % 4)) in
		0) kill_within $pid 30 "${signals[RANDOM % 3]}" ;;
		1) kill_within $pid 600 "${signals[RANDOM % 3]}" ;;
		2)
			sleep "$((RANDOM % 600))e-3"
			residents | sed -n "$((RANDOM % 3 + 1))p" | xargs -r kill -9 || true
			wait $pid || true
			;;
		3)
			wait $pid
			cd-down >/dev/null 2>&1 3>&- &
			kill_within $! 30 KILL
			;;
		esac
		eventually settled || nothing_left
	done
	run -1 gone $bystander
	kill $bystander
}

@test "sixteen phones come up and go down" {
	up --count 16 --api 34
	same "$(field device .androidId | sort -u | wc -l)" 16
	run -0 cd-down
	same "$(field stopped .serial | wc -l)" 16
	nothing_left
}

@test "a snapshot whose trial clone never comes online is built again" {
	simctl all fault bad-snapshot --times 1
	CD_TRIAL_MS=5000 run -0 --separate-stderr cd-avd prepare --force
	has "$stderr" "a trial clone got stuck"
	same "$(field avd .problem)" null
	nothing_left
}
