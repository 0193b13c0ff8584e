#!/usr/bin/env bats
# cd-judge on logs and exports that the tests write.

load lib/common
load lib/judge

teardown() {
	[ -z "${SERVER-}" ] || kill "$SERVER"
}

@test "unique compares values exactly, by several and by nested fields" {
	table 1 'unique(k)' '{"t":[{"k":7},{"k":"7"},{"k":7.0,"n":2},{"k":70e-1}]}'
	same "$(field violation .message)" 'duplicate k=7 (3 rows)'
	same "$(field violation '.rows[1]')" '{"k":7,"n":2}'
	table 0 'unique(k)' '{"t":[{"k":9007199254740992},{"k":9007199254740993},{"k":-1},{"k":1},{"k":0.1},{"k":10}]}'
	table 0 'unique(k)' '{"t":[{"k":1},{"k":null},{"k":null},{},{}]}'
	table 1 'unique(k)' '{"t":[{"k":{"a":"\u00e9","b":2}},{"k":{"b":2,"a":"é"}}]}'
	table 0 'unique(a, u.id)' '{"t":[{"a":1,"u":{"id":1}},{"a":1,"u":{"id":2}}]}'
	table 1 'unique(a, /u/0)' '{"t":[{"a":1,"u":[3]},{"a":1,"u":[3]}]}'
}

@test "count sees missing values and surplus rows, and with exact any difference" {
	table 1 'count(acks)' '{"t":[{"k":1}],"acks":[{"k":1},{"k":2},{"k":2}]}' k
	same "$(field violation '[.message, .rows]')" '["missing 1 of 2 expected k values (table has 1 rows)",[{"k":2}]]'
	table 1 'count(acks)' '{"t":[{"k":1},{"k":1}],"acks":[{"k":1}]}' k
	table 0 'count(acks)' '{"t":[{"k":1},{"k":9}],"acks":[{"k":1},{"k":1}]}' k
	table 1 'count(acks, exact)' '{"t":[{"k":1},{"k":9}],"acks":[{"k":1}]}' k
	table 1 'count(acks, exact)' '{"t":[{"k":1}],"acks":[{"k":1},{"k":1}]}' k
	table 1 'count(acks)' '{"t":[],"acks":[{"k":1}]}' k
	echo '[{"k":1,"j":2}]' >want.json
	table 1 'count(want.json)' '{"t":[{"k":1,"j":3}]}' k,j
}

@test "noLostUpdate flags two writes on one base, but not a logged replay" {
	table 1 'noLostUpdate(id, base)' '{"t":[{"id":1,"base":0,"value":"a"},{"id":1,"base":0,"value":"b"}]}'
	same "$(field violation .message)" 'lost update: 2 writes to id=1 all based on base=0; all but one were overwritten'
	table 0 'noLostUpdate(id, base)' '{"t":[{"id":1,"base":0,"value":"a","at":1},{"id":1,"base":0,"value":"a","at":2}]}'
}

@test "a misspelt field, table, key or rule is an error that names it" {
	table 2 'unique(kye)' '{"t":[{"key":1}]}'
	has "$(field error .message)" 'no row of t has "kye"; the first has key'
	table 2 'count(a)' '{"t":[{"key":1}],"a":[{"key":2}]}' kye
	table 2 'unique(k)' '{"tt":[]}'
	has "$(field error .message)" 'no table "t"; it has tt'
	table 2 'uniqe(k)' '{}'
	has "$(field error .message)" 'rules.json:1:'
	has "$(field error .message)" 'did you mean "unique"?'
	for bad in 'idle' 'idle()' 'idle(0)' 'idle(x)' 'idle(1,2)' 'dupSuccess(1)' 'lostUpdate(r, v)' 'unique(a,)'; do
		by 2 "$bad"
	done
	echo '{"rules":[{"tabel":"t","rule":"unique(k)"}]}' >rules.json
	run -2 cd-judge --rules rules.json --source export.json
	has "$output" 'did you mean \"table\"?'
	echo '{"note":1,"rules":[{"table":"t","rule":"unique(k)","comment":"x"}]}' >rules.json
	run -2 cd-judge --rules rules.json --log log
	has "$output" 'give --source'
}

@test "nothing to judge is inconclusive, with the reason and what to do" {
	table 3 'unique(k)' '{"t":[]}'
	echo '{"rules":[]}' >none.json
	run -3 cd-judge --rules none.json
	by 3
	same "$(field verdict .reason)" 'the log has no requests'
	req 1 A CONNECT api.example:443 200 '"host":"api.example"'
	by 3 'idle(1)'
	has "$(field verdict .reason)" api.example
	has "$(field verdict .hint)" --target
	req 1 A GET /x 200
	by 3
	req 1 A PUT /other/1 200 '"json":{"version":1}'
	by 3 'lostUpdate(/records/:id, /version)'
	req 1 A POST /x 200
	mark tls 2 '"host":"api.example","cause":"untrusted"'
	by 3
}

@test "dupSuccess: one key, by what the answers say was stored" {
	req 1 A POST /o 200 '"key":"k","cut":true,"resJson":{"id":1}'
	req 2 A POST /o 200 '"key":"k","resJson":{"id":2}'
	req 3 A POST /o 200 '"key":"other","bodyHash":"bb","resJson":{"id":3}'
	by 1
	same "$(field violation '[.rule, .table, [.rows[].resJson.id]]')" '["dupSuccess()","log",[1,2]]'

	req 1 A POST /o 200 '"key":"k","resHash":"1","resJson":{"id":1,"servedAt":"09:00:01","requestId":"a"}'
	req 2 A POST /o 200 '"key":"k","resHash":"2","resJson":{"id":1,"servedAt":"09:00:02","requestId":"b"}'
	req 3 B POST /o 200 '"key":"k","resJson":{"id":2}'
	req 4 A POST /p 200 '"key":"k","resJson":{"id":3}'
	by 0

	req 1 A POST /pay 200 '"key":"k","resJson":{"balance":90}'
	req 2 A POST /pay 200 '"key":"k","resJson":{"balance":80}'
	by 1
	req 1 A POST /o 201 '"key":"k","resHeaders":{"location":"/o/1"}'
	req 2 A POST /o 201 '"key":"k","resHeaders":{"location":"/o/2"}'
	by 1
}

@test "dupSuccess: a retry with no key, a new key or repacked bytes" {
	req 1 A POST /o 201 '"cut":true,"json":{"n":1,"sentAt":1},"resJson":{"data":{"id":1}}'
	req 2 A POST /o 0 '"unsent":true,"cut":true,"json":{"n":1,"sentAt":2}'
	req 3 A POST /o 201 '"bodyHash":"bb","json":{"sentAt":3,"n":1},"resJson":{"data":{"id":2}}'
	by 1
	has "$(field violation .message)" 'without an idempotency key'
	req 1 A POST /o 200 '"key":"a","clientStatus":504,"contentHash":"c","resJson":{"orderId":1}'
	req 2 A POST /o 200 '"key":"b","bodyHash":"bb","contentHash":"c","resJson":{"orderId":2}'
	by 1
	has "$(field violation .message)" 'under a new key'

	# The same order placed twice on purpose, and one whose own retry kept its key.
	req 1 A POST /o 201 '"resJson":{"id":1}'
	req 2 A POST /o 201 '"resJson":{"id":2}'
	req 3 B POST /o 201 '"key":"a","cut":true,"resJson":{"id":3}'
	req 4 B POST /o 201 '"key":"b","resJson":{"id":4}'
	req 5 B POST /o 201 '"key":"a","resJson":{"id":3}'
	cp log twice
	by 0
	run -1 cd-judge --log twice --also 'distinctWrites()'
}

@test "dupSuccess: repeated logins, searches and GraphQL queries are none" {
	for path in /api/log-in /oauth/token /search; do
		req 1 A POST $path 200 '"cut":true,"resJson":{"id":1}'
		req 2 A POST $path 200 '"resJson":{"id":2}'
	done
	req 1 A POST /graphql 200 '"cut":true,"json":{"query":"query { feed }"},"resJson":{"n":1}'
	req 2 A POST /graphql 200 '"json":{"query":"query { feed }"},"resJson":{"n":2}'
	req 3 A POST /o 200
	by 0
	req 1 A POST /graphql 200 '"cut":true,"json":{"query":"mutation { add }"},"resJson":{"data":{"add":{"id":1}}}'
	req 2 A POST /graphql 200 '"json":{"query":"mutation { add }"},"resJson":{"data":{"add":{"id":2}}}'
	by 1
}

@test "dupSuccess: two 204s or a constant body settle nothing, but an export does" {
	req 1 A POST /o 200 '"key":"k","cut":true,"resJson":{"ok":true}'
	req 2 A POST /o 200 '"key":"k","resJson":{"ok":true}'
	by 3
	req 1 A POST /t 204 '"cut":true'
	req 2 A POST /t 204
	cp log both
	by 3
	has "$(field verdict .hint)" 'unique(FIELD)'
	echo '{"rules":[{"rule":"dupSuccess()"},{"table":"t","rule":"unique(k)"}]}' >rules.json
	run -0 cd-judge --log both --rules rules.json --source <(echo '{"t":[{"k":1}]}')
	# Neither another table nor the server's own ids say anything about that write.
	echo '{"rules":[{"rule":"dupSuccess()"},{"table":"u","rule":"unique(k)"},{"table":"t","rule":"unique(id)"}]}' >rules.json
	run -3 cd-judge --log both --rules rules.json --source <(echo '{"t":[{"id":1},{"id":2}],"u":[{"k":1}]}')
	req 1 A PUT /o/1 204 '"cut":true'
	req 2 A PUT /o/1 204
	by 0
}

@test "crewdroid's log and bundled rules work as they are" {
	req 1 emulator-5580 POST /upload 200 '"key":"k","resHash":"11","cut":true'
	req 2 emulator-5580 POST /upload 200 '"key":"k","resHash":"22"'
	req 3 emulator-5580 PUT /records/1 200 '"json":{"version":0,"value":"a"},"resHash":"33"'
	req 4 emulator-5582 PUT /records/1 200 '"json":{"version":0,"value":"b"},"resHash":"44"'
	run -1 cd-judge -H --log log --rules judge/proxy.rules.json
	has "${lines[0]}" 'VIOLATION log dupSuccess(): key k: 2 2xx answers'
	same "${lines[1]}" '  emulator-5580 POST /upload key=k -> 200 (answer cut)'
	has "$output" 'VIOLATION log lostUpdate(/records/:id, /version): lost update: 2 different writes to /records/1 all based on /version=0'
	same "${lines[-1]}" 'FAIL: 2 violations'
}

@test "lostUpdate by If-Match and version fields, on any kind of write" {
	req 1 A PUT /d/1 204 '"headers":{"if-match":"\"3\""}'
	req 2 B DELETE /d/1 204 '"headers":{"if-match":"\"3\""}'
	by 1
	req 1 A POST /save 200 '"json":{"id":1,"rev":3,"text":"a"},"resJson":{"id":1,"rev":4}'
	req 2 B POST /save 200 '"json":{"id":2,"rev":3,"text":"b"},"resJson":{"id":2,"rev":4}'
	req 3 B POST /save 200 '"json":{"id":1,"rev":3,"text":"c"},"resJson":{"id":1,"rev":5}'
	by 1
	same "$(field violation '[.rows[].json.text]')" '["a","c"]'
	req 1 A PUT /a/b/c.vcf 204 '"headers":{"x-rev":"1"}'
	req 2 B PUT /a/b/c.vcf 204 '"headers":{"x-rev":"1"}'
	by 1 'lostUpdate(/a/*.vcf, X-Rev)'
	req 1 A PATCH /d/1 200 '"headers":{"if-match":"1"},"json":{"a":1}'
	req 2 B PATCH /d/1 200 '"headers":{"if-match":"1"},"json":{"a":2}'
	by 1
}

@test "lostUpdate leaves alone what loses nothing" {
	req 1 A PATCH /merge 200 '"headers":{"if-match":"1"},"json":{"a":1}'
	req 2 B PATCH /merge 200 '"headers":{"if-match":"1"},"json":{"b":2}'
	req 1 A PUT /any 200 '"headers":{"if-match":"*"}'
	req 2 B PUT /any 200 '"headers":{"if-match":"*"}'
	req 1 A PUT '/doc?id=1' 200 '"headers":{"if-match":"1"}'
	req 2 B PUT '/doc?id=2' 200 '"headers":{"if-match":"1"}'
	req 1 A PUT /refused 200 '"headers":{"if-match":"1"}'
	req 2 B PUT /refused 412 '"headers":{"if-match":"1"}'
	req 1 A POST /events 200 '"json":{"version":2,"e":"a"}'
	req 2 B POST /events 200 '"json":{"version":2,"e":"b"}'
	req 1 A PUT /back 204 '"headers":{"if-match":"x"},"resHeaders":{"etag":"y"}'
	req 2 A PUT /back 204 '"bodyHash":"bb","headers":{"if-match":"y"},"resHeaders":{"etag":"x"}'
	req 3 B PUT /back 204 '"headers":{"if-match":"x"},"resHeaders":{"etag":"z"}'
	req 1 A PUT /again 200 '"json":{"version":0},"resJson":{"version":1}'
	req 2 A DELETE /again 204
	req 3 B PUT /again 200 '"json":{"version":0},"resJson":{"version":1}'
	by 0
}

@test "lostUpdate catches a blind read, change and write, unless the other's change is kept" {
	for title in old new; do
		req 1 A GET /p/1 200 '"resJson":{"id":1,"title":"old","views":1}'
		req 2 B PUT /p/1 200 '"json":{"title":"new","views":1}'
		req 3 A PUT /p/1 200 "\"json\":{\"title\":\"$title\",\"views\":2}"
		by "$([ $title = old ] && echo 1 || echo 0)"
	done
}

@test "lostWrite: what counts as a failure, and what as recovery" {
	for failure in 0 503 408 429; do
		req 1 A POST /o $failure
		mark end 20
		by 1 'lostWrite(10)'
	done
	req 1 A POST /o 503
	req 2 A POST /o 400
	mark end 20
	by 1 'lostWrite(10)'
	has "$(field violation .message)" 'refused that with 400'
	req 1 A POST /o 503
	req 15 A POST /o 200
	by 1 'lostWrite(10)'
	req 1 A POST /o 200 '"cut":true'
	mark end 20
	by 1 'lostWrite(10)'
	same "$(field violation .message)" 'A POST /o http 200 (answer cut) was not sent again within 10 s'

	req 1 A POST /aborted 0 '"bodyHash":null'
	req 2 A POST /aborted 200
	req 1 A PUT /newer 503 '"json":{"a":1}'
	req 2 A PUT /newer 200 '"json":{"a":2}'
	req 1 A POST /batch 503 '"json":{"items":["a"]}'
	req 2 A POST /batch 200 '"json":{"items":["a","b"]}'
	req 1 B POST /looked 200 '"cut":true'
	req 2 B GET /looked 200
	mark end 20
	by 0 'lostWrite(10)'
}

@test "lostWrite: a retry is found behind any number of other writes" {
	req 1 A POST /o 503 '"key":"k"'
	req 1 A POST /o 503 '"bodyHash":"bb"'
	for other in {1..100}; do req 2 A POST /o 200 "\"bodyHash\":\"$other\""; done
	req 3 A POST /o 200 '"key":"k","bodyHash":"cc"'
	req 3 A POST /o 200 '"bodyHash":"bb"'
	mark end 20
	by 0 'lostWrite(10)'
}

@test "lostWrite: a failure too young to judge is not passed" {
	req 1 A POST /o 503
	mark end 5
	cp log young
	by 3 'lostWrite(120)'
	same "$(field verdict .waitMs)" 116005
	cp young log
	mark drained 4 '"device":"A"'
	by 1 'lostWrite(120)'
	cp young log
	mark gaveUp 2 '"device":"A","since":"2027-01-05T09:00:00.000Z"'
	by 0 'lostWrite(120)'
}

@test "idle goes by the log's own end, and polling does not count" {
	req 1 A POST /o 200
	req 9 A GET /o 200
	mark end 10
	by 0 'idle(5)'
	req 8 A POST /o 200
	mark end 10
	by 1 'idle(5)'
	req 8 A POST /o 200
	by 3 'idle(5)'
}

@test "staleRead: an acknowledged write that a later read does not show" {
	req 1 A PUT /r/1 200 '"json":{"version":1},"resJson":{"version":2}'
	req 2 B GET /r/1 200 '"resJson":{"version":1}'
	cp log slow
	by 1 'staleRead()'
	cp slow log
	req 9 B GET /r/1 200 '"resJson":{"version":2}'
	by 0 'staleRead(5)'
	req 1 A PUT /r/1 204 '"json":{"text":"a"}'
	req 2 A PUT /r/1 204 '"json":{"text":"b"}'
	req 3 A GET /r/1 200 '"resJson":{"text":"a"}'
	by 1 'staleRead()'
	req 1 A POST /r 201 '"resJson":{"id":7}'
	req 2 A GET /r/7 404
	by 1 'staleRead()'
	req 1 A POST /r 201 '"resJson":{"id":7}'
	req 2 A GET /r 200 '"resJson":{"items":[]}'
	req 3 A GET /r 200 '"resJson":{"items":[{"id":7}]}'
	by 1 'staleRead()'
}

@test "staleRead leaves alone overlaps, rewording, deletion, pages and other users" {
	req 1 A PUT /overlap 200 '"ms":3000,"json":{"version":1},"resJson":{"version":2}'
	req 2 B GET /overlap 200 '"resJson":{"version":1}'
	req 1 A PUT /trim 204 '"json":{"text":" a "}'
	req 2 A GET /trim 200 '"resJson":{"text":"a"}'
	req 1 A POST /gone 201 '"resJson":{"id":7}'
	req 2 B DELETE /gone/7 0
	req 3 A GET /gone/7 404
	req 1 A POST /paged 201 '"resJson":{"id":30}'
	req 2 A GET /paged 200 '"resJson":[{"id":1}]'
	req 1 A PUT /private 200
	req 2 B GET /private 404
	req 1 A PUT /same-ms 200 '"ms":0,"seq":2,"sentSeq":3,"endSeq":6,"json":{"version":1},"resJson":{"version":2}'
	req 1 B GET /same-ms 200 '"ms":0,"seq":4,"sentSeq":5,"endSeq":7,"resJson":{"version":1}'
	by 0 'staleRead()'
}

@test "reorderedWrite: an older edit lands on a newer one" {
	for first in '0 "unsent":true' '200 "cut":true'; do
		req 1 A PUT /r/1 "${first% *}" "\"key\":\"a\",\"json\":{\"text\":\"old\"},${first#* }"
		req 2 A PUT /r/1 200 '"key":"b","json":{"text":"new"}'
		req 3 A PUT /r/1 200 '"key":"a","json":{"text":"old"}'
		by "$([ "${first% *}" = 0 ] && echo 1 || echo 0)" 'reorderedWrite()'
	done
}

@test "logs as they are really saved: BOM, CRLF, blank lines, a torn end, a pipe, two files" {
	req 1 A POST /o 200 '"key":"k","resJson":{"id":1}'
	req 2 A POST /o 200 '"key":"k","resJson":{"id":2}'
	run -1 cd-judge --log log
	clean=$output
	{ printf '\357\273\277' && sed 's/$/\r\n\r/' log && printf '{"t":"2027'; } >saved
	run -1 cd-judge --log saved
	same "$output" "$clean"
	run -1 cd-judge --log - < <(cat saved)
	same "$output" "$clean"
	run -1 cd-judge --log <(tail -1 log) --log <(head -1 log)
	same "$output" "$clean"
	run -1 cd-judge --log <(sed 1s/POST/post/ log)
	run -2 cd-judge --log <(sed '1s/POST/POST /' log)
	has "$(field error .message)" ':1: a request without a valid "method"'
	echo '{"t":"2027' >>log
	by 2
	has "$(field error .message)" 'log:3: '
	echo '{"method":"GET","path":"/","status":200}' >log
	by 2
	has "$(field error .message)" 'without a valid "t"'
	mark ready 0 '"version":2'
	by 2
}

@test "a HAR file is judged, and its secrets are not shown" {
	entry() {
		jq -n --arg id "$1" '{startedDateTime: "2027-01-05T10:00:0\($id).000+01:00", time: 4.5,
			request: {method: "POST", url: "https://api.example/o?token=hunter2",
				headers: [{name: "Idempotency-Key", value: "k"}], postData: {text: "{\"password\":\"hunter2\"}"}},
			response: {status: 201, headers: [], content: {size: 8, text: "{\"id\":\($id)}"}}}'
	}
	{ entry 1 && entry 2; } | jq -s '{log: {entries: .}}' >session.har
	run -1 cd-judge --log session.har
	same "$(field violation '[.rows[] | .origin + .path]')" '["api.example/o","api.example/o"]'
	lacks "$output" hunter2
	run -3 cd-judge --log session.har --host other.example
	run -2 cd-judge --log <(sed 's/201/"201"/' session.har)
	has "$(field error .message)" 'a status must be a number'
}

@test "HAR files that others recorded raise no alarm" {
	needs_corpus
	for har in "$CORPUS"/http/*.har; do
		run cd-judge --log "$har"
		same "$(field verdict '[.violations, .requests]')" "[0,$(jq '.log.entries | length' "$har")]"
	done
}

@test "exports as JSON lines, by table, and from a URL with a header" {
	echo '{"rules":[{"table":"t","rule":"count(want)","on":"k"}]}' >rules.json
	printf '{"k":1}\r\n\r\n{"k":2}\r\n' >want.jsonl
	printf '{"k":1}\n{"k":3}\n' >t.txt
	run -1 cd-judge --rules rules.json --source t=t.txt --source want=want.jsonl
	same "$(field violation .rows)" '[{"k":2}]'

	python3 "$FIXTURES/judge/export-server.py" >port 3>&- &
	SERVER=$!
	eventually test -s port
	url=http://127.0.0.1:$(cat port)
	run -0 cd-judge --rules rules.json --source "$url/" --header 'Authorization: open sesame'
	run -4 cd-judge --rules rules.json --source "$url/export?secret=hunter2"
	has "$(field error .message)" 'answered 401'
	lacks "$output" hunter2
}

@test "the judge agrees with a naive model, whatever the order of lines" {
	python3 "$FIXTURES/judge/naive-judge.py" 1 60
}
