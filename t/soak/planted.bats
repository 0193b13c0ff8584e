#!/usr/bin/env bats
# Planted bugs do their damage, and their fixed twins do not, shown without cd-hunt or cd-judge.

load ../lib/sim
load ../lib/proxy

setup_file() {
	sim_start
	sim_boot
	cd-install -s "$SERIAL" "$SHARE/sample/notes.apk" >/dev/null
}

teardown_file() { sim_stop; }
setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { stop_spawned; }

# put KEY VERSION VALUE: prints the status.
put() {
	get -o /dev/null -w '%{http_code}' -X PUT "$SAMPLE/records/r" -H "Idempotency-Key: $1" \
		-d "{\"version\":$2,\"value\":\"$3\"}"
}

exported() { get "$SAMPLE/export" | jq -r "$1" | paste -sd ' '; }
app() { on_phone am start -W -n dev.crewdeck.notes/.android.NotesActivity "$@" >/dev/null; }
edit() { app --es "do" edit --es text "$1"; }
synced() { cd-assert -s "$SERIAL" --text "All synced" --timeout 30 >/dev/null; }

# fresh_app BUG [SERVER-BUG]: a new server, and an app with no data that talks to it.
fresh_app() {
	start_sample --bug "${2:-none}"
	on_phone pm clear dev.crewdeck.notes >/dev/null
	app --es bug "$1" --es server "${SAMPLE/127.0.0.1/10.0.2.2}"
}

# edit_twice BUG [FAULTS]: the second edit is made while the first goes through these faults.
edit_twice() {
	fresh_app "$1"
	echo "{\"faults\": [${2-}]}" >faults.json
	start_proxy "$SAMPLE" --faults faults.json -s "$SERIAL"
	edit one
	await log.jsonl '"request"'
	edit two
	stop_proxy
	synced
}

# Only an edit that falls between two tries is merged, so this can take another go.
loses_second_edit() {
	edit_twice "$@" && [ "$(exported '.writes[].value')" = one ]
}

@test "version-first: a retried edit is applied twice" {
	echo '{"faults": [{"method": "PUT", "nth": 1, "do": "cut"}]}' >faults.json
	for case in "none:one" "version-first:one one"; do
		fresh_app none "${case%:*}"
		start_proxy "$SAMPLE" --faults faults.json -s "$SERIAL"
		edit one
		eventually grep -q '"GET"' log.jsonl
		synced
		stop_proxy
		same "$(exported '.writes[].value')" "${case#*:}"
	done
}

@test "replay-writes: a late repeat undoes a newer edit" {
	for case in none:new replay-writes:old; do
		start_sample --bug "${case%:*}"
		same "$(put a 0 old) $(put b 1 new) $(exported '.records[].value')" "200 200 new"
		same "$(put a 0 old) $(exported '.records[] | .version, .value')" "200 2 ${case#*:}"
	done
}

@test "merge-tried: an edit made after a lost answer never reaches the server" {
	cut='{"method": "PUT", "do": "cut"}'
	eventually loses_second_edit merge-tried "$cut"
	edit_twice none "$cut"
	same "$(exported '.writes[].value')" "one two"
	edit_twice merge-tried
	same "$(exported '.writes[].value')" "one two"
}

@test "key-counter: a photo taken after a restart passes for a repeat" {
	for case in none:3 key-counter:2; do
		fresh_app "${case%:*}"
		app --es "do" photo
		app --es "do" photo
		synced
		same "$(exported '.uploads | length')" 2
		on_phone am force-stop dev.crewdeck.notes
		app --es "do" photo
		synced
		same "$(exported '.acks, .uploads | length')" "3 ${case#*:}"
	done
}
