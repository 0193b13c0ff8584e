# Logs and exports written line by line, for the tests of cd-judge.
# shellcheck shell=bash disable=SC2154 # bats sets these variables

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	: >log
}

# req SECOND DEVICE METHOD PATH STATUS [MEMBERS]: add a request to the log. MEMBERS may override.
req() {
	printf '{"t":"2027-01-05T09:%02d:%02d.000Z","device":"%s","method":"%s","path":"%s","status":%s,"ms":5,"bodyHash":"aa"%s}\n' \
		$(($1 / 60)) $(($1 % 60)) "$2" "$3" "$4" "$5" "${6:+,$6}" >>log
}

# mark TYPE SECOND [MEMBERS]
mark() {
	printf '{"type":"%s","t":"2027-01-05T09:%02d:%02d.000Z"%s}\n' "$1" $(($2 / 60)) $(($2 % 60)) "${3:+,$3}" >>log
}

# by STATUS RULE: judge the log by one rule, or by the default ones; then start a new log.
by() {
	local rules=()
	if [ -n "${2-}" ]; then
		printf '{"rules":[{"rule":"%s"}]}' "$2" >rules.json
		rules=(--rules rules.json)
	fi
	run --separate-stderr cd-judge --log log "${rules[@]}"
	[ "$status" = "$1" ] || fail "status $status, not $1" "$(cat log)" "$output"
	: >log
}

# table STATUS RULE EXPORT [ON]: judge the table t of an export.
table() {
	printf '{"rules":[{"table":"t","rule":"%s"%s}]}' "$2" "${4:+,\"on\":\"$4\"}" >rules.json
	printf '%s' "$3" >export.json
	run --separate-stderr cd-judge --rules rules.json --source export.json
	[ "$status" = "$1" ] || fail "status $status, not $1" "$output"
}
