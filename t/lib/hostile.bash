# Mixed commands on a hostile phone, each checked against what the phone really did. The checks go
# through simctl, which no fault touches.
# shellcheck shell=bash disable=SC2154 # bats sets its own variables

NOTES_APK=$SHARE/sample/notes.apk

# hostile_phone SEED [API]: a clone that shows the sample app, and turns hostile.
hostile_phone() {
	sim_heal
	cd-down >/dev/null
	run -0 cd-up --api "${2:-34}"
	export SERIAL
	SERIAL=$(field device .serial)
	cd-install "$NOTES_APK" >/dev/null
	cd-launch dev.crewdeck.notes >/dev/null
	simctl "$SERIAL" inputs >/dev/null
	simctl "$SERIAL" hostile "$1"
	SUCCESSES=0 FAILURES=0
}

# attempt COMMAND...: true if it claims success. Any other end must be an error that blames the
# device, with a hint; a "no" would be a verdict on the app that the faults do not justify.
attempt() {
	run timeout -k 1 60 "$@" --timeout 10
	if ((status == 0)); then
		SUCCESSES=$((SUCCESSES + 1))
		return 0
	fi
	FAILURES=$((FAILURES + 1))
	[[ $status == [345] && -n $(field error '.hint // empty') ]] ||
		complain "$* ended with status $status: $output"
	return 1
}

complain() {
	echo "$*" >>"$BATS_TEST_TMPDIR/complaints"
}

# truth SCRIPT: what the phone says, asked again while its services or its shell are away.
truth() {
	eventually simctl "$SERIAL" shell "$1" </dev/null >"$BATS_TEST_TMPDIR/truth" 2>/dev/null
	cat "$BATS_TEST_TMPDIR/truth"
}

# once COUNT: the last attempt acted once if it claimed success, and otherwise at most once.
once() {
	(($1 == 1 || ($1 == 0 && status != 0))) || complain "acted $1 times, with status $status: $output"
}

inputs_like() {
	simctl "$SERIAL" inputs | grep -cx "$1" || true
}

try_screen() {
	attempt cd-screen || return 0
	[[ $output == *'"Send"'* && $output == *'"Add photo"'* ]] || complain "half a screen: $output"
}

try_tap() {
	attempt cd-tap --id input || true
	once "$(inputs_like 'tap .*')"
}

try_key() {
	attempt cd-key KEYCODE_MOVE_END --no-screen || true
	once "$(inputs_like 'key 123')"
}

try_type() {
	attempt cd-type --into input --clear "note$1" || return 0
	[[ $output == *"\"note$1\""* ]] || complain "typed something else: $output"
}

try_shell() {
	run cd-shell --timeout 10 "echo >>/data/local/tmp/count$1"
	((status == 0 || status == 4)) || complain "cd-shell ended with status $status: $output"
	once "$(truth "cat /data/local/tmp/count$1 | wc -l")"
}

try_font() {
	local scale=1.$(($1 % 9 + 1))
	attempt cd-env font "$scale" || return 0
	[ "$(truth 'settings get system font_scale')" = "$scale" ] || complain "font not set: $output"
}

try_battery() {
	attempt cd-env battery $(($1 % 100)) || return 0
	truth 'dumpsys battery | grep level' | grep -qx " *level: $(($1 % 100))" ||
		complain "battery not set: $output"
}

try_net() {
	local states=(online airplane) wanted=$(($1 % 2))
	attempt cd-net "${states[wanted]}" || return 0
	[ "$(truth 'settings get global airplane_mode_on')" = $wanted ] || complain "network not set: $output"
}

try_assert() {
	attempt cd-assert --text Send || true
}

try_shot() {
	rm -f "$BATS_TEST_TMPDIR/shot.png"
	attempt cd-shot "$BATS_TEST_TMPDIR/shot.png" || return 0
	tail -c 8 "$BATS_TEST_TMPDIR/shot.png" | grep -qa IEND || complain "half a picture: $output"
}

try_list() {
	attempt cd-app list || return 0
	[[ $output == *dev.crewdeck.notes* ]] || complain "half a list: $output"
}

# hostile_commands COUNT
hostile_commands() {
	local kinds=(screen tap type shell font key battery assert net shot list) round
	for ((round = 0; round < $1; round++)); do
		simctl "$SERIAL" inputs >/dev/null
		"try_${kinds[round % ${#kinds[@]}]}" $round
	done
	echo "# $SUCCESSES succeeded, $FAILURES failed" >&3
	[ ! -e "$BATS_TEST_TMPDIR/complaints" ] || fail "$(cat "$BATS_TEST_TMPDIR/complaints")" || return
	((SUCCESSES > FAILURES))
}
