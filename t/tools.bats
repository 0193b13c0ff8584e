#!/usr/bin/env bats
# What holds for every tool.

load lib/common

setup() {
	TOOLS=("$CD_BUILD"/bin/cd-*)
}

@test "every tool has help, and refuses an unknown option with status 2" {
	for tool in "${TOOLS[@]}"; do
		run -0 "$tool" --help
		has "$output" "usage: ${tool##*/} "
		run -2 "$tool" --no-such-option
	done
}

@test "every declaration is one line with a flat schema that types and explains each property" {
	for tool in "${TOOLS[@]}"; do
		run -0 "$tool" --describe
		same "$(field tool '[.name, (.inputSchema | .type, (keys - ["type", "properties", "required", "additionalProperties"]),
			[.properties[] | select((.type | type) != "string" or .description == "" or (.type == "array" and .items.type == null))])]')" \
			"[\"${tool##*/}\",\"object\",[],[]]"
	done
}

@test "every tool has a manual page whose generated sections are current" {
	cd "$BATS_TEST_TMPDIR"
	for tool in "${TOOLS[@]}"; do
		cp "$ROOT/man/${tool##*/}.1" .
	done
	sh "$ROOT/share/mk/refresh-man.sh" cd-*.1
	for page in cd-*.1; do
		diff "$ROOT/man/$page" "$page" || fail "run: make man F=man/$page"
	done
}

@test "every tool that works on devices refuses a phone's serial before it connects" {
	for tool in "${TOOLS[@]}"; do
		"$tool" --describe | jq -e '.inputSchema | .properties.serial and (.required | not)' >/dev/null || continue
		run "$tool" -s R58M123ABC </dev/null
		[[ $status == [25] ]] || fail "${tool##*/} exited $status: $output"
	done
}

@test "no tool or library knows of the simulator" {
	run -1 grep -rnE 'cd-sim|CD_SIM' "$ROOT/bin" "$ROOT/lib" "$ROOT/mcp"
}
