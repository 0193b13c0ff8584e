#!/usr/bin/env bats
# cd-sample-server's API and its three bugs, and cd-hammer, which finds them.

load lib/common
load lib/proxy

setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { stop_spawned; }

upload() { get "$SAMPLE/upload" -H 'X-Client-Id: a' -H "Idempotency-Key: $1" -d photo; }
# edit VERSION [CURL-OPTION...]
edit() { get -X PUT "$SAMPLE/records/r" -d "{\"version\":$1,\"value\":[1],\"clientId\":\"a\"}" "${@:2}"; }
sizes() { get "$SAMPLE/export" | jq -c '[.uploads, .acks, .records, .writes | length]'; }
status_of() { get -o /dev/null -w '%{http_code}' "$@"; }

@test "the sample server replays known keys, refuses stale edits and keeps its data" {
	start_sample --data-dir data
	same "$(upload k)" "$(upload k)"
	same "$(edit 0 -H 'Idempotency-Key: e')" "$(edit 0 -H 'Idempotency-Key: e')"
	same "$(edit 0 -w ' %{http_code}')" '{"error":"stale version","version":1} 409'
	same "$(edit 1 | jq -c 'del(.at)')" '{"id":"r","version":2,"value":[1],"clientId":"a"}'
	same "$(status_of "$SAMPLE/upload" -d x) $(status_of -X PUT "$SAMPLE/records/r" -d '{') $(status_of "$SAMPLE/x")" "400 400 404"
	kill "$SAMPLE_PID" && wait "$SAMPLE_PID"
	start_sample --data-dir data
	upload k
	same "$(sizes) $(get "$SAMPLE/records/r" | jq .version)" "[1,3,1,2] 2"
	get -X POST "$SAMPLE/reset"
	same "$(sizes)" "[0,0,0,0]"
}

@test "the fixed server passes, on a second run too, and a seed loses the same answers" {
	start_sample
	for log in one two; do
		run -0 cd-hammer --url "$SAMPLE" --users 1 --repeat 12 --jitter 0 --retry-rate 0.3 --log $log
		same "$(field verdict .verdict) $(field hammer .errors)" "ok 0"
		get -X POST "$SAMPLE/reset"
	done
	trace='select(.type == "request") | [.path, .cut]'
	same "$(jq -c "$trace" one)" "$(jq -c "$trace" two)"
	for _ in 1 2; do run -0 cd-hammer --url "$SAMPLE/" --jitter 5; done
	same "$(field hammer '.conflicts > 0 and .retries > 0')" true
	same "$(sizes | jq '.[0]')" 100
}

@test "all three planted bugs are caught" {
	BUGGY=1 start_sample
	run -1 cd-hammer --url "$SAMPLE" --repeat 3 --jitter 5 --retry-rate 0.3
	has "$(field violation .rule)" count
	has "$(field violation .rule)" noLostUpdate
	get -X POST "$SAMPLE/reset"
	run -1 cd-hammer --url "$SAMPLE" --users 1 --repeat 3 --jitter 0 --retry-rate 0.5
	has "$(field violation .rule)" unique
}

@test "templates fill in picks, kept values and secrets, which stay text" {
	start_origin ORIGIN
	cat >requests.json <<-'END'
		{"pick": {"odd": ["a/b \"c\""]},
		 "setup": [{"method": "post", "path": "/login", "json": {"word": "{env.APP_WORD}"},
		            "keep": {"size": "/size", "kind": "content-type"}}],
		 "requests": [{"method": "PUT", "path": "/x/{odd}", "headers": {"X-Kind": "{kind}"},
		               "json": {"size": "{size}", "text": "{user} {round} {odd} { }"}}]}
	END
	APP_WORD=hunter2 run cd-hammer --url "$ORIGIN/base" --requests requests.json --users 1 --repeat 2 \
		--jitter 0 --retry-rate 0 --header 'X-All: 1' --log log.jsonl
	same "$(field hammer '[.requests, .errors]')" "[3,0]"
	same "$(logged .path)" "/base/login /base/x/a%2Fb%20%22c%22 /base/x/a%2Fb%20%22c%22"
	same "$(logged 'select(.json.size) | .json.text')" 'u0 0 a/b "c" { } u0 1 a/b "c" { }'
	same "$(logged 'select(.seq > 6) | [.json.size, .headers["x-kind", "x-all"]]')" '[18,"application/json","1"]'
	lacks "$(<log.jsonl)" hunter2
}

@test "bad input and servers that are not ours are refused before any request" {
	start_sample
	echo '{"requests": [{"path": "/{usr}"}]}' >requests.json
	run -2 cd-hammer --url "$SAMPLE" --requests requests.json
	has "$output" "requests.json:1:24: {usr} has no value here"
	echo '{"rules": [{"rule": "uniqe(key)", "table": "uploads"}]}' >rules.json
	run -2 cd-hammer --url "$SAMPLE" --rules rules.json
	has "$output" uniqe
	# The guard does not count this spelling as loopback, yet it could reach only our own server.
	run -5 cd-hammer --url "${SAMPLE/127.0.0.1/127.1}"
	has "$output" --allow-remote
	same "$(sizes)" "[0,0,0,0]"
	kill "$SAMPLE_PID" && wait "$SAMPLE_PID"
	run -4 cd-hammer --url "$SAMPLE"
}

@test "a run in which the server took no write is not passed on an earlier run's data" {
	start_sample
	run -0 cd-hammer --url "$SAMPLE" --users 1 --repeat 1 --jitter 0
	echo '{"source": "/export", "requests": [{"method": "POST", "path": "/upload"}]}' >requests.json
	run -3 cd-hammer --url "$SAMPLE" --requests requests.json --rules "$SHARE/sample/hammer/rules.json" --jitter 0
	same "$(field verdict .reason)" "the server accepted none of the users' writes"
	run -2 cd-hammer --url "$SAMPLE" --requests requests.json
	has "$output" 'give --rules'
}

@test "every kind of fault at once leaves the fixed server's data whole, and no request open" {
	start_sample
	jq '{faults: map(. + {chance: 0.12})}' >faults.json <<-'END'
		[{"do": "drop"}, {"do": "stall", "ms": 10}, {"do": "cut"}, {"do": "delay", "ms": 5},
		 {"do": "delay", "ms": 5, "at": "answer"}, {"do": "throttle", "bytesPerSecond": 8000},
		 {"do": "duplicate"}, {"do": "duplicate", "together": true}, {"do": "duplicate", "until": {}, "ms": 30},
		 {"do": "hold", "until": {}, "ms": 30}, {"do": "hold", "until": {}, "ms": 30, "cut": true},
		 {"do": "race", "with": {"chance": 0.2}, "ms": 30}, {"do": "answer", "status": 503, "commit": true}]
	END
	run -0 cd-hammer --url "$SAMPLE" --users 20 --jitter 2 --faults faults.json --log log.jsonl
	same "$(logged '.faults | map(.fired > 0) | all' end)" true
	same "$(logged 'select(.copyOf | not) | 1' | wc -w)" "$(field hammer .requests)"
	lacks "$(<log.jsonl)" "still open"
}
