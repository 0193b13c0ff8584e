#!/usr/bin/env bats
# Input past the stated limits is refused in little memory and time.

load lib/common
load lib/proxy

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	echo '{"rules":[{"table":"t","rule":"unique(k)"}]}' >rules.json
	start_sample
}

teardown() { stop_spawned; }

# AddressSanitizer reserves terabytes of address space.
# shellcheck disable=SC2016
CAPPED=(bash -c 'grep -q __asan_init "$(command -v "$0")" || ulimit -v 204800; ulimit -t 5; exec "$0" "$@"')

# refused CAUSE COMMAND...
refused() {
	run -2 "${CAPPED[@]}" "${@:2}"
	has "$output" "$1"
}

# sparse FILE START MIB: a little more than that, in no disk space.
sparse() {
	printf '%s' "$2" >"$1"
	dd if=/dev/null of="$1" bs=1024 seek=$(($3 * 1024 + 1)) 2>/dev/null
}

@test "files that are too large" {
	sparse big '{"rules":' 1
	refused 'limit of 1048576' cd-judge --rules big --log /dev/null
	sparse big '{"t":' 1024
	refused 'limit of 1073741824' cd-judge --rules rules.json --source big
	refused 'big:1: the line is longer' cd-judge --log big
	sparse big '{"log":' 1024
	refused 'limit of 1073741824' cd-judge --log big
	sparse big '{' 16
	refused 'limit of 16777216' cd-proxy --target "$SAMPLE" --clients 1 --port 0 --faults big
	refused 'limit of 16777216' cd-hammer --url "$SAMPLE" --requests big
	echo '{"faults":[{"do":"answer","file":"big"}]}' >faults.json
	refused 'limit of 16777216' cd-proxy --target "$SAMPLE" --clients 1 --port 0 --faults faults.json
}

@test "JSON that is nested too deep, and too many rules" {
	printf '{"log":%100000s\n' '' | tr ' ' '[' >deep.har
	sed 's/log/t/' deep.har >deep
	refused '256 levels' cd-judge --rules deep --log /dev/null
	refused '256 levels' cd-judge --rules rules.json --source deep
	refused '256 levels' cd-judge --log deep
	refused '256 levels' cd-judge --log deep.har
	refused '256 levels' cd-proxy --target "$SAMPLE" --clients 1 --port 0 --faults deep
	refused '256 levels' cd-hammer --url "$SAMPLE" --requests deep
	jq -n '{rules: [range(1001) | {rule: "idle(1)"}]}' >many.json
	refused 'more than 1000 rules' cd-judge --rules many.json --log /dev/null
}

@test "heads that are too large are refused, and a gzip bomb passes without being unpacked whole" {
	spawn proxy.out "${CAPPED[@]}" cd-proxy --target "$SAMPLE" --clients 1 --port 0 --log log.jsonl
	PROXY_PORT=$(ready_port proxy.out)
	has "$(talk 'GET /%070000d HTTP/1.1\r\n\r\n' 0)" 'the head is too large'
	has "$(talk 'GET / HTTP/1.1\r\nA: %0140000d\r\n\r\n' 0)" 'the head is too large'
	has "$(talk 'GET / HTTP/1.1\r\n%b\r\n' "$(printf 'A%d: 1\\r\\n' {1..513})")" 'too many headers'
	{ printf '[' && head -c 20000000 /dev/zero; } | gzip -1 >part.gz
	for _ in {1..15}; do cat part.gz; done >bomb.gz
	run -0 get "http://127.0.0.1:$PROXY_PORT/upload" -H 'X-Client-Id: a' -H 'Idempotency-Key: k' \
		-H 'Content-Encoding: gzip' --data-binary @bomb.gz
	same "$(jq .bytes <<<"$output")" $(($(wc -c <bomb.gz)))
	await log.jsonl '"request"'
	same "$(logged '[.status, .contentHash, .jsonPartial]')" '[200,null,true]'
}

@test "flows that are too large, too deep, or blown up by aliases" {
	sparse big.yaml 'appId: a' 4
	refused 'limit of 4194304' cd-flow --check big.yaml
	{ printf 'appId: a\n---\n' && printf '%100000s\n' '' | tr ' ' '['; } >deep.yaml
	refused 'deep.yaml:3' cd-flow --check deep.yaml
	{
		printf 'appId: a\nx0: &a0 [x, x]\n'
		for n in {1..40}; do echo "x$n: &a$n [*a$((n - 1)), *a$((n - 1))]"; done
		printf -- '---\n- back\n'
	} >bomb.yaml
	refused 500000 cd-flow --check bomb.yaml
}

@test "scenarios, profiles, screen dumps and MCP messages" {
	sparse big '{' 1
	refused 'limit of 1048576' cd-run --dry-run big
	refused 'limit of 1048576' cd-up --profiles-file big
	sparse big '<hierarchy>' 64
	refused 'limit of 67108864' cd-screen --from big
	refused 'the line is longer' cd-mcp <big
	{ echo '<hierarchy>' && printf '<node class="a" bounds="[0,0][1,1]">%.0s' {1..20000}; } >deep.xml
	refused 'deep' cd-screen --from deep.xml
	has "$output" 500
}
