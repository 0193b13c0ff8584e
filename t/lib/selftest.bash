# For the tests of cd-doctor --selftest. Loading this also loads sim.
# shellcheck shell=bash disable=SC2154 # bats sets its own variables

# shellcheck source=sim.bash
source "${BASH_SOURCE[0]%/*}/sim.bash"

# breaks CHECK FAULT...: with that fault on SERIAL, the self-test fails that check and no other.
breaks() {
	sim_fault "${@:2}"
	CD_READ_BACK_MS=200 run -1 cd-doctor --only "shell,$1"
	sim_heal
	same "$(field check 'select(.status == "fail").name')" "$1"
}

# replay BUNDLE: run each step's tool against its recorded replies, and print those that fail.
replay() {
	local steps step words adb console prints said
	steps=$(mktemp -d "$BATS_TEST_TMPDIR/replay.XXXXXX")
	awk -v to="$steps" '/^{"type":"step"/ { n++ } n { print >sprintf("%s/%03d", to, n) }' "$1"
	for step in "$steps"/[0-9]*; do
		mapfile -t words < <(head -n 1 "$step" | jq -r '.prints // "", .argv[]')
		prints=${words[0]}
		words=("${words[@]/#SAMPLE_APK/$SHARE/sample/notes.apk}")
		words=("${words[@]/#SCRATCH/$steps}")
		head -n 1 "$1" | cat - "$step" >"$steps/next"
		read -r adb console < <(CD_STATE_DIR=$steps/state exec "$CD_BUILD/t/replay" "$steps/next" 3>&-)
		said=$(ANDROID_ADB_SERVER_PORT=$adb CD_STATE_DIR=$steps/state \
			"${words[1]}" -s "emulator-$console" "${words[@]:2}" 2>&1) &&
			[[ $said == *"$prints"* ]] || echo "${words[*]:1}: $said"
		kill $!
	done
}
