#!/usr/bin/env bats
# The sample app's outbox, against the sample server.

load lib/sim
load lib/proxy

APP=dev.crewdeck.notes

setup_file() {
	sim_start
	sim_boot
	cd-install -s "$SERIAL" "$SHARE/sample/notes.apk" >/dev/null
}

teardown_file() {
	sim_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export ANDROID_SERIAL=$SERIAL
	on_phone pm clear $APP >/dev/null
	start_sample
}

teardown() {
	stop_spawned
}

# app URL [EXTRA...]: start it, or hand it these extras.
app() {
	cd-launch $APP --no-screen -- --es server "${1/127.0.0.1/10.0.2.2}" "${@:2}" >/dev/null
}

synced() {
	cd-assert --text 'All synced' --wait 20 >/dev/null
}

stored() {
	curl -s "$SAMPLE/export" | jq -c "$1"
}

# bats test_tags=real
@test "a note, a photo and an edit made on the screen reach the server, whatever their text" {
	local text=$'"é\\u0041" 🛒\n,"version":9'
	app "$SAMPLE"
	cd-type --into input -- "$text"
	cd-tap Send
	cd-tap --id photo
	cd-tap --id shared
	cd-type --into input ours
	cd-tap Save
	synced
	same "$(stored '[.records[] | .value, .version], [.uploads[].bytes]')" "$(jq -nc --arg text "$text" '[$text, 1, "ours", 1], [16384]')"
	run -0 cd-screen
	same "$(field element 'select(.id == "note") | .text' | head -n 2 | cut -c1-10 | paste -sd ' ')" "Photo 1 $(cut -c1-10 <<<"${text%%$'\n'*}")"
}

# bats test_tags=real
@test "writes made offline survive the process, and go out in order" {
	cd-net airplane
	app "$SAMPLE" --es 'do' edit --es text first
	app "$SAMPLE" --es 'do' edit --es text second
	on_phone am force-stop $APP
	app "$SAMPLE"
	cd-assert --text '2 waiting'
	cd-net online
	synced
	same "$(stored '[.writes[] | .value, .baseVersion]')" '["first",0,"second",1]'
}

# bats test_tags=real
@test "a lost answer is retried under the same key, and a stale edit is rebased under a new one" {
	curl -s -X PUT -d '{"version":0,"value":"theirs","clientId":"x"}' "$SAMPLE/records/shared"
	start_proxy "$SAMPLE" --lose-acks 0.5 --seed 1
	app "$PROXY" --es 'do' edit --es text ours
	for _ in 1 2 3; do app "$PROXY" --es 'do' photo --ei bytes 100; done
	synced
	stop_proxy
	has "$(logged .cut)" true
	same "$(stored '[(.uploads | length), [.writes[] | .value, .baseVersion]]')" '[3,["theirs",0,"ours",1]]'
	same "$(logged 'select(.method == "PUT") | .key' | xargs -n 1 | sort -u | wc -l)" 2
}

# bats test_tags=real
@test "a rotation keeps the draft and repeats no intent" {
	app "$SAMPLE" --es 'do' photo
	cd-type --into input draft
	cd-env rotate 1
	cd-assert --text draft
	synced
	cd-env reset
	same "$(stored '.uploads | length')" 1
}
