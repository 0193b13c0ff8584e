# What cd-flow settles without a device.
# shellcheck disable=SC2016 # ${...} is for the flow, not the shell

load lib/common
load lib/flow

setup() { cd "$BATS_TEST_TMPDIR" || return; }

problems() { field problem '"\(.file):\(.line):\(.column): \(.message)"'; }

# refused TEXT: checking flow.yaml finds just one problem, which says that.
refused() {
	run -2 cd-flow --check flow.yaml
	same "$(problems | wc -l)" 1
	has "$(problems)" "$1"
}

@test "every problem of every file is reported, with line and column" {
	write_flow flows/a.yaml <<-'EOF'
		- tapon: Send
		- tapOn: {txet: Send}
		- pressKey: Warp
		- runFlow: parts/b.yaml
		- swipe: {direction: sideways}
		- assertVisible
		- runScript: gone.js
		- evalScript: ${1 +}
	EOF
	write_flow flows/parts/b.yaml <<-'EOF'
		- tapOn: One
		  optional: true
		- tapOn: {point: "150%,2%"}
	EOF
	run -2 cd-flow --check flows
	same "$(problems | sed 's/SyntaxError.*/SyntaxError/')" "$(
		cat <<-'EOF'
			flows/a.yaml:3:3: there is no command "tapon"; did you mean tapOn?
			flows/a.yaml:4:11: tapOn has no field "txet"; did you mean text?
			flows/a.yaml:5:3: there is no key "Warp"
			flows/parts/b.yaml:4:3: "optional" stands beside tapOn: it lacks an indent or a dash
			flows/parts/b.yaml:5:18: point must be X,Y in pixels or in percentages from 0 to 100, not "150%,2%"
			flows/a.yaml:7:22: direction must be one of up, down, left, right, not "sideways"
			flows/a.yaml:8:3: assertVisible needs a value
			flows/a.yaml:9:14: cannot read flows/gone.js: No such file or directory
			flows/a.yaml:10:15: SyntaxError
		EOF
	)"
}

@test "what cannot be done is an error before any device is touched" {
	for pair in '- tapOn: {css: .send}|css is not supported' \
		'- evalScript: ${faker.dragonBall().character()}|faker.dragonBall().character is not supported' \
		'- runFlow: {file: flow.yaml}|would include itself' \
		'- runFlow: {when: {platform: Android}}|either file or commands' \
		'- swipe: {start: "1%,1%", end: "5,5"}|both in pixels or both in percentages' \
		'- addMedia: [flow.yaml]|is not a png' \
		'- setAirplaneMode: on|one of disabled, enabled' \
		'- launchApp: {clearState: maybe}|true or false' \
		$'- back\n---\n- back|would never run'; do
		write_flow <<<"${pair%|*}"
		run -2 cd-flow -s emulator-5554 flow.yaml
		has "$(field error .message)" "${pair#*|}"
	done
	printf 'url: https://example.com\n---\n- launchApp\n' >flow.yaml
	refused 'web flow'
	HEADER='jsEngine: rhino' write_flow <<<'- back'
	refused 'jsEngine must be one of graaljs'
	HEADER='env:\n  NAME:' write_flow <<<'- back'
	refused 'flow.yaml:3:3: NAME needs a single value'
	echo '- back' >flow.yaml
	refused 'a flow is a header'
	printf 'name: x\n---\n- back\n' >flow.yaml
	refused 'needs appId'
}

@test "what Maestro lets through without doing what it seems to gets a notice" {
	HEADER='androidWebViewHierarchy: devtools' write_flow <<-'EOF'
		- assertVisible: {label: Sent}
		- inputText: {id: name, text: x}
	EOF
	run -0 cd-flow --check flow.yaml
	same "$(field notice .line | paste -sd, -)" 2,4,5
	has "$(field notice .message)" 'accessibility tree'
}

@test "aliases work, within bounds, as do nesting and includes" {
	write_flow <<<$'- tapOn: &send {id: send}\n- assertVisible: *send'
	run -0 cd-flow --check flow.yaml
	{
		echo 'a0: &a0 [x, x, x, x, x, x, x, x]'
		for i in {1..20}; do echo "a$i: &a$i [$(printf "*a$((i - 1)), %.0s" {1..8})]"; done
	} >flow.yaml
	refused 'more than 500000 values'
	write_flow <<<'- &a {runFlow: {commands: [*a]}}'
	refused 'no anchor &a'
	write_flow < <(printf '[%.0s' {1..100000})
	refused 'nested more than 100'
	write_flow <<<'- runFlow: other.yaml'
	write_flow other.yaml <<<'- retry: {file: flow.yaml}'
	refused 'other.yaml:3:17: flow.yaml would include itself'
	for i in {1..40}; do write_flow "f$i.yaml" <<<"- runFlow: f$((i + 1)).yaml"; done
	write_flow <<<'- runFlow: f1.yaml'
	refused 'more than 32 deep'
	head -c 5000000 /dev/zero >flow.yaml
	run -2 cd-flow --check flow.yaml
}

@test "a file that includes another many times over is read once" {
	for i in {1..25}; do write_flow "f$i.yaml" <<<"[{runFlow: f$((i + 1)).yaml}, {runFlow: f$((i + 1)).yaml}]"; done
	write_flow f26.yaml <<<'- shell: id'
	run -5 cd-flow -s emulator-5554 f1.yaml
	has "$(field error .message)" 'f26.yaml:3 needs --allow-shell'
}

@test "a BOM, CRLF and a leading --- change nothing, and bad bytes are placed" {
	printf '\xef\xbb\xbf---\r\nappId: org.shop\r\n\r\n---\r\n- tapOn: Send\r\n- nope\r\n' >flow.yaml
	refused 'flow.yaml:6:3: there is no command'
	printf 'appId: org.shop\n---\n- tapOn: caf\xe9 x\n' >flow.yaml
	refused 'flow.yaml:3:'
	printf '\xff\xfea\0' >flow.yaml
	refused UTF-16
}

@test "JSON steps are checked in the same way" {
	cat >steps.json <<-'EOF'
		{"steps": [
		  {"action": "fly"},
		  {"action": "tap"},
		  {"action": "tap", "txt": "Send"},
		  {"action": "type", "className": "EditText"},
		  {"action": "verify", "text": "Sent", "timeoutMs": "soon"}]}
	EOF
	mv steps.json STEPS.JSON
	run -2 cd-flow --check STEPS.JSON
	same "$(field problem .line | paste -sd, -)" 2,3,4,5,6
}

@test "a shell step needs the caller's consent, and one on the host needs the MCP server's too" {
	write_flow <<<'- shell: {command: touch ran, host: true}'
	run -5 cd-flow -s emulator-5554 flow.yaml
	CD_NO_EXEC=1 run -5 cd-flow -s emulator-5554 --allow-shell flow.yaml
	[ ! -e ran ]
}

@test "bad options and empty workspaces are refused" {
	write_flow flows/a.yaml <<<'- back'
	mkdir empty
	for options in 'empty' 'flows --include-tags none' 'flows -e NOVALUE' 'flows --secret A=b' \
		'flows --secret UNSET_SECRET' 'flows --format pdf' 'flows --shard 3/2' \
		'flows --shard-all 2 --shard-split 2' 'missing.yaml'; do
		# shellcheck disable=SC2086 # several words
		run -2 cd-flow -s emulator-5554 $options
	done
	printf 'executionOrder:\n  flowsOrder: [b]\n' >flows/config.yaml
	run -2 cd-flow -s emulator-5554 flows
	has "$(problems)" 'config.yaml:2:16: no flow is named "b"'
}

@test "the suites of six real projects are accepted" {
	needs_corpus
	stand_in_corpus "$PWD/corpus"
	run -0 cd-flow --check corpus
	same "$(field checked .flows)" "$(grep -rl --include='*.y*ml' -e '^---' corpus | wc -l)"
}
