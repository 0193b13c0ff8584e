#!/usr/bin/env bats
# The contract of every tool, on a test tool whose devices are shell scripts.
# shellcheck disable=SC2016,SC2154 # scripts for the tool; bats sets $stderr

load lib/common

A=emulator-5580 B=emulator-5582 C=emulator-5584

setup() {
	PATH=$CD_BUILD/t:$PATH
	export OWNED=$A UNOWNED=
	cd "$BATS_TEST_TMPDIR" || return
}

done_record() {
	printf '{"type":"done","serial":"%s","status":%d}\n' "$@"
}

@test "options may follow operands, negative numbers are operands, and -- ends options" {
	run -0 contract a -n -3 -7.5 --mode=ON --tag x,y --tags z --ratio 0.1 -- --loud "$B"
	same "$(field seen '[.serial, .mode, .count, .ratio, .loud, .words, .tags]')" \
		"[\"$A\",\"on\",-3,0.1,null,[\"a\",\"-7.5\",\"--loud\",\"$B\"],[\"x\",\"y\",\"z\"]]"
}

@test "bad usage exits 2 with a record, a hint and one line, before any device" {
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086 # split on purpose
		run -2 --separate-stderr contract --script 'touch ran' $arguments </dev/null
		same "$(field error '.code + " " + .hint')" "usage contract --help"
		has "$(field error .message)" "$message"
		same "$(wc -l <<<"$stderr")" 1
	done <<-'END'
		--cuont 1|did you mean --count?
		--count 6|whole number from -5 to 5
		--count 1.5|whole number
		--count|needs a value
		--ratio nan|must be a number
		--mode maybe|one of on, off
		--mode on --mode off|given twice
		--loud=1|takes no value
		--timeout 0|--timeout must be
		--input - -s -|stdin cannot serve both
		-s - -s all|cannot be combined
	END
	[ ! -e ran ]
}

@test "text mode renders the same records, hides done, and puts errors on stderr alone" {
	run -0 contract -H --mode on --script 'printf "a b"'
	same "$output" "seen $A mode=on count=1 ratio=0 words=[] tags=[] out=\"a b\""
	CD_FORMAT=text run -1 --separate-stderr contract --script 'printf "no\nluck"; exit 1'
	same "$output" ""
	same "$stderr" "contract: $A: no | luck [script]; try: cd-ls"
	CD_FORMAT=text run -0 contract --json
	same "$(field 'done' .status)" 0
}

@test "any bytes make valid JSON, and cannot drive a terminal" {
	run -0 contract --script 'printf "\033[2J\377\"\302\233"'
	has "$output" '"out":"\u001b[2J�\"'
	run -0 contract -H --loud --script 'printf "\033[2Jé\302\233"'
	same "$output" '\x1b[2Jé\x9b'
}

@test "times are read with any offset and written in UTC" {
	for time in 2027-01-05T09:00:01.250Z 2024-02-29T23:59:59.9999+05:30 2100-03-01T00:00:00-0800; do
		run -0 contract --time "$time"
		same "$(field seen '"\(.time.ms) \(.time.iso)"')" "$(date -u -d "$time" '+%s%3N %FT%T.%3NZ')"
	done
	run -2 contract --time 2027-13-05T09:00:01Z
}

@test "the device is -s, a first operand, ANDROID_SERIAL, the only own one, or the only free one" {
	serials() { run -0 contract "$@" && field seen .serial | sort | xargs; }
	same "$(ANDROID_SERIAL=$C serials -s "$B" -s "$A" -s "$B")" "$A $B"
	same "$(ANDROID_SERIAL=$C serials "$B")" "$B"
	same "$(ANDROID_SERIAL=$C serials)" "$C"
	same "$(UNOWNED=$B serials)" "$A"
	same "$(OWNED='' UNOWNED=$B serials)" "$B"
	same "$(OWNED="$A $C" UNOWNED=$B serials -s all)" "$A $C"
	OWNED="$A $B" run -2 contract
	has "$(field error .message)" "$A, $B"
	OWNED='' run -4 contract
	OWNED='' UNOWNED=$B run -4 contract -s all
}

@test "the guard admits only emulators and what CD_ALLOW_DEVICE names" {
	for serial in R58M123 emulator- emulator-5554x 'emulator-5554;' 127.0.0.1:5555; do
		run -5 contract -s "$serial"
	done
	CD_ALLOW_DEVICE=R58M1234 run -5 contract -s R58M123
	CD_ALLOW_DEVICE=X,R58M123 run -0 contract -s R58M123
	run -5 contract -s - < <(done_record R58M123 0)
}

@test "a parameter that runs a host command is refused under CD_NO_EXEC" {
	CD_NO_EXEC=1 run -5 contract --host true
	run -0 contract --host true
}

@test "statuses of several devices fold in the order 2, 1, 4, 5, 3" {
	for case in 0:3:3 3:5:5 5:4:4 4:1:1 2:1:2; do
		IFS=: read -r first second folded <<<"$case"
		run "-$folded" contract -s "$A" -s "$B" --script "[ \$1 = $A ] && exit $first; exit $second"
		same "$(field 'done' '"\(.serial) \(.status)"' | sort | xargs)" "$A $first $B $second"
	done
}

@test "devices are served at once, and one that hangs costs the others nothing" {
	run -0 contract -s "$A" -s "$B" --script "touch \$1; until [ -e $A ] && [ -e $B ]; do sleep 0.01; done"
	run -4 contract -s "$A" -s "$B" --timeout 2 --script "[ \$1 = $B ] || sleep 600"
	same "$(field 'done' '"\(.serial) \(.status)"' | xargs)" "$B 0 $A 4"
	same "$(field error .code)" timeout
}

@test "long records of several devices never mix, and their text is labelled" {
	run -0 contract -s "$A" -s "$B" -s "$C" --script 'seq 40000'
	same "$(field seen '.out | length' | xargs)" "228894 228894 228894"
	run -0 contract -H --loud -s "$A" -s "$B" --script 'echo x; echo y'
	same "$(sort <<<"$output" | xargs)" "$A x $A y $B x $B y"
}

@test "a worker that is killed is a failure of its device" {
	run -4 contract -s "$A" -s "$B" --script "[ \$1 = $B ] || kill -9 \$PPID"
	same "$(field error .serial)" "$A"
}

@test "-s - acts on each device once, as soon as its done arrives" {
	run -0 contract -s - --script 'touch $1' < <(
		done_record "$A" 0
		eventually test -e "$A" && done_record "$B" 0 "$A" 0
	)
	same "$(field seen .serial | sort | xargs)" "$A $B"
}

@test "-s - passes failures on and inherits their status" {
	run -1 bash -c "contract -s $A -s $B --script '[ \$1 = $B ]' | contract -s - | contract -s -"
	same "$(field seen .serial)" "$B"
	same "$(field error .serial)" "$A"
	same "$(field 'done' '"\(.serial) \(.status)"' | sort | xargs)" "$A 1 $B 0"
	run -2 bash -c 'contract --bad | contract -s -'
}

@test "a pipeline cannot pass by accident" {
	run -4 contract -s - </dev/null
	run -4 contract -s - <<<"{\"type\":\"device\",\"serial\":\"$A\"}"
	same "$(field error .code)" unfinished
	run -2 contract -s - <<<"device $A"
	run -0 contract -s - < <(printf '\xef\xbb\xbf\r\n%s\r\n\n' "$(done_record "$A" 0)")
}

@test "a signal stops every worker and its children, and ends the tool by that signal" {
	contract -s "$A" -s "$B" --script 'echo $$ >$1.new; mv $1.new $1; exec sleep 600' >/dev/null 2>&1 3>&- &
	eventually test -e "$A" -a -e "$B"
	kill -TERM $!
	wait $! || status=$?
	same "$status" 143
	run ! kill -0 "$(cat "$A")" "$(cat "$B")"
}

@test "a closed pipe ends a tool quietly, and a full disk does not" {
	run -0 bash -c "contract --script 'seq 100000' | head -c 1"
	same "$output" "{"
	run -4 bash -c 'contract >/dev/full'
	has "$output" "No space left"
}
