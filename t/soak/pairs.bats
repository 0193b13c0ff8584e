#!/usr/bin/env bats
# cd-hunt on clients and servers that others wrote.
# shellcheck disable=SC2016 # the clients' shells expand these

load ../lib/common
load ../lib/proxy
load ../lib/contacts

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	stop_spawned
}

@test "curl --retry makes duplicates in json-server, from one fault" {
	NODE_PATH=$ROOT/build/npm/json-server/node_modules spawn port node "$FIXTURES/proxy/json-server.cjs"
	await port '[0-9]'
	run -1 --separate-stderr cd-hunt --server "http://127.0.0.1:$(<port)" --clients 2 --repeat 2 -- sh -c \
		'curl -fsS --retry 3 --json "{\"order\": \"$CD_CLIENT-$CD_ROUND\"}" "$CD_SERVER/orders"'
	echo "# $(field verdict .summary)" >&3
	same "$(jq -c '[.found.rule, .devices, .rounds, [.faults[] | .status, .commit]]' hunt/schedule.json)" \
		'["dupSuccess()",1,1,[504,true]]'
}

@test "vdirsyncer and Radicale lose and double nothing under any single fault" {
	start_radicale
	echo '{"rules": [{"rule": "dupSuccess()"}, {"rule": "lostWrite(60)"}, {"table": "cards", "rule": "unique(uid)"}]}' >rules.json
	jq -n --arg server "$RADICALE" --arg book "$BOOK" --arg sync "$FIXTURES/run/sync-contact.sh" '{
		name: "contacts", clients: 2, repeat: 2, rules: "rules.json", source: "cards.jsonl",
		server: {target: $server, reset: "rm -f \($book | @sh)/*.vcf"},
		actions: [{exec: [$sync, $book]}]}' >s.json
	run -0 --separate-stderr cd-hunt s.json --budget 240
	echo "# $(field verdict .summary)" >&3
	same "$(field verdict '.covered.singles > 10')" true
}
