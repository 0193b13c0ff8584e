#!/usr/bin/env bats
# cd-report: one verdict from many files, and a page on which foreign text stays text.

load lib/common

HOSTILE='</td></pre>"><script>document.title="ran"</script><img src=x onerror=alert(1)>'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# merged STATUS RECORD...
merged() {
	printf '%s\n' "${@:2}" >records.jsonl
	run "-$1" cd-report records.jsonl --junit junit.xml --out report.html
}

@test "in a browser, the verdict is first, violations link to requests, and no text runs" {
	jq -n --arg text "$HOSTILE" '{name: $text, clients: 2, faults: [{method: "write", nth: 1, do: "cut"}],
		server: {start: ["cd-sample-server", "--port", "{port}", "--buggy"], target: "http://127.0.0.1:{port}"},
		actions: [{exec: ["sh", "-c", "for try in 1 2; do curl -X PUT -H \"Idempotency-Key: $0\" -d \"$1\" $CD_SERVER/records/a; done",
			$text, ({version: 0, value: $text} | tojson)]}]}' >s.json
	run -1 bash -c 'cd-run s.json | cd-report --junit junit.xml --out report.html'
	sandbox=()
	[ "$(id -u)" != 0 ] || sandbox=(--no-sandbox)
	# Without the page's own policy, which would hide a fault in the escaping.
	grep -v Content-Security-Policy report.html >bare.html
	HOME=$PWD chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
		--disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' \
		--user-data-dir="$PWD/profile" "${sandbox[@]}" --dump-dom "file://$PWD/bare.html" >dom.html 2>/dev/null
	python3 "$FIXTURES/run/check-page.py" dom.html junit.xml "$HOSTILE"
}

@test "flows, sweeps and shards merge into one verdict" {
	passed='{"type":"flow","serial":"a","name":"one","status":"passed"}'
	done='{"type":"done","serial":"a","status":0}'
	merged 0 "$passed" "$done"
	has "$(<junit.xml)" 'tests="2" failures="0" errors="0"'
	merged 1 "$passed" '{"type":"flow","name":"two","status":"failed"}' '{"type":"shard","index":1,"count":2}'
	merged 3 "$passed" '{"type":"flow","name":"two","status":"lost"}' "$done"
	merged 3 "$passed"
	merged 3 "$passed" "$done" '{"type":"shard","index":1,"count":2}' '{"type":"shard","index":1,"count":2}'
	has "$(<junit.xml)" '<error message="shard 2 of 2 is missing">'
	merged 0 "$passed" "$done" '{"type":"shard","index":2,"count":2}' '{"type":"shard","index":1,"count":2}'
	merged 3 '{"type":"verdict","verdict":"ok"}' '{"type":"run"}'
	merged 3 '{"type":"error","message":"no emulator"}' '{"type":"verdict","verdict":"ok"}'
	merged 0 '{"type":"combo","ok":true}' '{"type":"layout","ok":true,"unchecked":0}'
	merged 3 '{"type":"combo","ok":true}' '{"type":"layout","ok":false,"unchecked":1}'
	merged 1 '{"type":"finding","kind":"clip"}' '{"type":"combo","ok":false}' '{"type":"layout","ok":false}'
	merged 3 ''
	merged 2 'OK: 3 rules, 0 violations'
}

@test "only images are taken into the page" {
	printf '\211PNG\r\n' >shot.png
	echo secret >other.png
	merged 1 '{"type":"failure","message":"no Send","screenshot":"/gone/shot.png"}' \
		'{"type":"failure","screenshot":"other.png"}' '{"type":"flow","status":"failed"}'
	same "$(grep -o 'base64,[^"]*' report.html)" base64,iVBORw0K
}
