# The flows of Maestro's own integration tests, each on a screen made for it, with the outcome that
# those tests state.
# shellcheck disable=SC2016 # ${...} is for the flow, not the shell

load ../lib/sim
load ../lib/flow

setup_file() {
	needs_corpus
	hurry
	stand_in_corpus "$BATS_FILE_TMPDIR/corpus"
	cd "$BATS_FILE_TMPDIR/corpus/maestro/maestro-test/src/test/resources" || return
	export FLOWS=$PWD
	local name
	for name in '064_script:Main:mainFlow:fileName' '064_script_alt:Sub:subFlow:subFlowFileName'; do
		IFS=: read -r file word object key <<<"$name"
		echo "Object.assign(output, {sharedResult: '$word', $object: {result: '$word'}, $key: MAESTRO_FILENAME})" >"$file.js"
	done
	echo 'output.resultWithParameters = `Hello, ${parameter}!`' >064_script_with_args.js
	echo 'console.log("Log from runScript")' | tee 092_script.js >098_runScript.js
	for name in setup teardown; do
		echo "console.log('$name')" >"103_$name.js"
		echo "output['${name}_result'] = '$name'" >"105_$name.js"
		echo "output['${name}_subflow_result'] = '$name subflow'" >"106_$name.js"
	done
	echo 'Object.assign(output, {element: {id: "maestro"}, speed: {slow: 40}, timeout: {slow: 20000}})' \
		>117_scroll_until_visible_speed.js
	sim_start
	sim_boot
	on_phone wm size 540x960
	install_app com.example.default ''
	install_app another.app ''
}

teardown_file() { sim_stop; }

setup() { cd "$BATS_TEST_TMPDIR" || return; }

install_app() {
	cat >"$BATS_FILE_TMPDIR/app.xml" <<-EOF
		<app format="1" package="$1">
		<permission name="android.permission.READ_SMS"/>
		<permission name="android.permission.POST_NOTIFICATIONS"/>
		<link scheme="https" host="example.com" on-open="log {link}"/>
		<screen name="only">$2</screen>
		</app>
	EOF
	simctl "$SERIAL" app "$BATS_FILE_TMPDIR/app.xml"
}

# node LEFT,TOP,RIGHT,BOTTOM [ATTRIBUTES [CHILDREN]]
node() {
	local box
	IFS=, read -ra box <<<"$1"
	printf '<node bounds="[%s,%s][%s,%s]" %s>%s</node>' "${box[@]}" "${2-}" "${3-}"
}

# given VIEW...: show the app with this screen.
given() {
	install_app com.example.app "$*"
	cd-launch --restart com.example.app >/dev/null
	inputs >/dev/null
}

given_field() {
	given "$(node 0,800,540,900 'id="typed" class="android.widget.EditText" editable="true" focused="true"')" "$@"
	cd-tap --id typed >/dev/null
	inputs >/dev/null
}

# outcome STATUS NAME [OPTION...]: run the flow whose file starts with NAME.
outcome() {
	local files=("$FLOWS/$2"*.yaml)
	run cd-flow --wait-timeout 300 --condition-timeout 100 "${files[0]}" "${@:3}"
	same "$2: $status" "$2: $1" || fail "$(field failure .message)"
}

# sends INPUTS NAME [OPTION...]
sends() {
	outcome 0 "${@:2}"
	same "$2: $(inputs)" "$2: $1"
}

# types TEXT NAME [OPTION...], into an empty field
types() {
	given_field "${EXTRA-}"
	outcome "${STATUS:-0}" "${@:2}"
	same "$2: $(cd-screen | jq -r 'select(.id == "typed") | .text // ""')" "$2: $1"
}

# logs STATUS LINES NAME
logs() {
	outcome "$1" "$3"
	same "$3: $(field log .message | paste -sd, -)" "$3: $2"
}

granted() {
	on_phone dumpsys package com.example.app | sed -n 's/.*permission\.\([A-Z_]*\): granted=true.*/\1/p' |
		sort | paste -sd, -
}

@test "assertions on id, text, size, state, index and family" {
	given "$(node 0,0,100,100 'id="element_id" text="Element Text"')" "$(node 0,200,100,250 'text="Item"')"
	for name in 001 002 003 042; do sends '' $name; done
	outcome 1 026
	given "$(node 0,0,101,101 'id="another_id" text="Some other text"')"
	for name in 004 005 006 042; do outcome 1 $name; done
	for name in 007 026; do sends '' $name; done
	given "$(node 0,0,100,100 'text="Item"')" "$(node 0,100,100,200 'text="Item"')"
	outcome 0 091
	given "$(node 0,0,200,200 'id="id1"' "$(node 0,0,200,200 '' \
		"$(node 0,0,200,200 'id="id2"' "$(node 0,0,100,50 'text="Child 1"')")$(node 0,0,100,100 'text="Child 2" enabled="false"')")")"
	sends '' 097
	given "$(node 0,0,200,200 'text="parent_id_1"' "$(node 0,0,100,200 'text="child_id"')")" \
		"$(node 0,400,200,600 'text="parent_id_3"' "$(node 0,400,100,600 'text="child_id_1"')")"
	sends '' 114
	given "$(node 0,0,100,100 'id="b" text="Button" on-tap="disable b"')"
	sends 'tap 50 50' 054
}

@test "what is mostly off the screen is not visible" {
	given "$(node 0,0,100,100 'id="visible_1"')" "$(node 490,0,640,100 'id="visible_2"')" \
		"$(node 0,910,100,1060 'id="visible_3"')" "$(node -100,-100,740,1160 'id="visible_4"')"
	sends '' 080
	# Maestro's fourth has a tenth of it on the screen, but Android reports only that part, as a whole.
	given "$(node -100,-100,0,0 'id="not_visible_1"')" "$(node 540,0,640,100 'id="not_visible_2"')" \
		"$(node 0,960,100,1060 'id="not_visible_3"')" "$(node 0,960,100,1070 'id="not_visible_4"')"
	sends '' 081
}

@test "which element a tap goes to" {
	for pair in '008:Primary button' '016:Hello World&#10;Here is a second line' 019:Button 033:2022 040:+123456; do
		given "$(node 0,0,100,100 "text=\"${pair#*:}\"")"
		sends 'tap 50 50' "${pair%%:*}"
	done
	given "$(node 0,0,100,100 'text="Non Optional"')"
	sends '' 009
	given "$(node 0,0,200,200 '' "$(node 0,0,100,100 'text="Child"')")"
	sends 'tap 100 100' 018
	given "$(node 0,0,200,100 'text="Text"')" "$(node 0,100,100,200 'text="Square"')" \
		"$(node 0,200,200,400 "text=\"$(printf '%0500d' 0)\"")"
	sends 'tap 100 50,tap 50 150,tap 100 300' 031
	given "$(node 0,200,100,300 'text="Item 2"')" "$(node 0,100,100,200 'text="Item 1"')"
	sends 'tap 50 150,tap 50 250' 032
	given "$(node 0,0,100,100 'id="icon"')" "$(node 0,100,100,200 'text="Item"')" "$(node 0,200,100,300 'id="icon"')"
	sends 'tap 50 250' 035
	local ime=com.google.android.inputmethod.latin:id
	given "$(node 0,0,100,100 "resource-id=\"$ime/another_keyboard_area\"")" "$(node 0,100,100,200 "resource-id=\"$ime/keyboard_area\"")"
	sends 'tap 50 150,tap 50 50' 038
	given "$(node 0,0,100,100 'text="Button"')" "$(node 0,0,200,200 'text="Button" clickable="true"')"
	sends 'tap 100 100' 048
	given "$(node 0,100,100,200 'text="(Secondary button)"')"
	sends 'tap 50 150' 055
	given "$(node 0,0,100,100 'text="Element"' "$(node 0,0,50,50 'text="Element"')")" "$(node 0,100,100,200 'text="Element"')"
	sends 'tap 25 25' 072
	given "$(node 0,0,100,100 'text="Hello&#10;World"')"
	sends 'tap 50 50,tap 50 50' 073
}

@test "taps by relative position" {
	local names=('Top Left' Top 'Top Right' Left Middle Right 'Bottom Left' Bottom 'Bottom Right') grid=
	for i in {0..8}; do
		local x=$((i % 3)) y=$((i / 3 + 1))
		grid+=$(node "$((x * 100)),${y}00,$((x + 1))00,$((y + 1))00" "text=\"${names[i]}\"")
	done
	given "$grid"
	for name in 015 025; do
		sends 'tap 150 150,tap 150 350,tap 50 250,tap 250 250,tap 50 150,tap 250 150,tap 50 350,tap 250 350' $name
	done
}

@test "points, presses and swipes" {
	given "$(node 0,0,100,100 'text="Primary button"')" "$(node 0,100,100,101 'text="swiping element"')"
	sends 'tap 100 200' 014
	sends 'long-tap 50 50' 029
	sends 'long-tap 100 200' 030
	# Maestro taps 540,960, which no screen of that size has.
	sends 'tap 0 0,tap 539 959,tap 270 480,tap 135 240,tap 135 240' 071
	for pair in '010:swipe 270 480 270 96' '017:swipe 100 500 100 200' '059:swipe 54 480 486 480' \
		'074:swipe 50 100 486 100' '078:swipe 270 288 270 576'; do
		outcome 0 "${pair%%:*}"
		same "$(inputs | sed 's/,fling//')" "${pair#*:}"
	done
	given "$(node 0,0,100,100 'text="Button"')"
	sends 'tap 50 50,tap 50 50,tap 50 50' 100
	sends 'tap 50 50,tap 50 50' 101
	outcome 0 119
	same "$(inputs | sed 's/,fling//g')" 'swipe 270 480 270 96,tap 50 50,swipe 270 480 270 96'
	sends 'key 4' 011
	outcome 0 034
	outcome 0 039
}

@test "a screen that never rests, with a limit on settling" {
	install_app com.example.app "$(node 0,0,100,100 'id="t" text="The time is 0"')"
	sed -i 's/name="only"/& tick="20" on-tick="count t"/' "$BATS_FILE_TMPDIR/app.xml"
	simctl "$SERIAL" app "$BATS_FILE_TMPDIR/app.xml"
	cd-launch --restart --no-screen com.example.app >/dev/null
	inputs >/dev/null
	sends 'tap 50 50' 113
}

@test "scrolling until visible" {
	given ''
	outcome 1 079
	outcome 0 076
	for name in 079 112 117 118; do
		given "$(node 0,0,540,960 'scrollable="true"' \
			"$(node 0,0,540,960)$(node 0,960,100,1060 'id="maestro" text="Test"')$(node 0,1060,540,1400)")"
		outcome 0 $name
		same "$(inputs | sed 's/,fling//')" 'swipe 270 480 270 96'
	done
}

@test "loops and conditions" {
	local button
	button=$(node 0,0,100,100 'text="Button" on-tap="count n"')
	given "$button" "$(node 0,100,100,200 'id="n" text="0"')"
	sends 'tap 50 50,tap 50 50,tap 50 50,tap 50 50,tap 50 50,tap 50 50' 053
	given "$button" "$(node 0,100,100,200 'id="n" text="Value 0"')"
	sends 'tap 50 50,tap 50 50,tap 50 50' 075
	given "$button" "$(node 0,100,100,200 'id="n" text="Value 0"')"
	outcome 0 082
	same "$(inputs | grep -o 'tap 50 50' | wc -l)" 3
	given "$(node 0,0,100,100 'text="button" on-tap="set n Clicked"')" "$(node 0,100,100,200 'id="n" text="Not Clicked"')"
	sends 'tap 50 50' 049 -e 'NOT_CLICKED=Not Clicked'
	given "$(node 0,0,100,100 'id="n" text="Click me" on-tap="set n Clicked"')"
	logs 0 'Log from runScript' 098
	same "$(inputs)" 'tap 50 50'
	outcome 0 067_assertTrue_pass
	outcome 1 067_assertTrue_fail
}

@test "typing, variables and scripts" {
	types 'Hello Worlduser@example.com' 012
	types Hello 036
	types 'Tést inpüt' 037
	types '' 068
	types 'Inner ParameterOuter ParameterOverriden Parameter' 057_run -e 'OUTER_ENV=Outer Parameter'
	types 'Inline ParameterOverriden Parameter' 058_inline
	types ValueValueValue 060_pass -e PARAM=Value
	types '12123${A} ${B} 1 2' 063
	types 'MainSubSubMainSub064_js_filesHello, Input Parameter!Hello, Evaluated Parameter!064_js_files' 064_js
	types 'TrueStringPositive IntObjectArray' 065_when
	types '2Result is: 2' 070
	local special='!@#$&*()_+{}|:"<>?[]\\;'"'"',./'
	types "$special$special" 077 -e "OUTER=$special"
	types 'Inner Parameter' 094
	# Maestro's test runs on iOS.
	types 'Hello Android' 096
	types foobar 102_graaljs
	types test1test2 103
	STATUS=1 types test1test2 104
	EXTRA=$(node 0,100,100,200 'resource-id="com.example:id/myId" text="Some text to copy"') types 'Some text to copy' 062
	EXTRA=$(node 0,100,100,200 'id="Field" text="Maestro"') types 'Hello, Maestro' 066
	given_field
	outcome 0 052
	[[ $(cd-screen | jq -r 'select(.id == "typed") | .text') =~ [1-9][0-9]{4}.*@.*\  ]]
}

@test "hooks and logs" {
	given ''
	logs 0 'Log from evalScript,Log from runScript' 092
	logs 0 setup,teardown 103
	logs 0 setup,teardown 105
	logs 0 'subflow,setup subflow,teardown subflow' 106_on
	logs 0 com.example.app 107
	logs 1 'on start,on complete' 108
	logs 1 'on start,main flow,on complete' 109
}

@test "apps, links and permissions" {
	given "$(node 0,0,100,100 'id="button_id" text="Primary button"')" "$(node 0,0,200,200 'text="Secondary button"')"
	install_app com.other.app ''
	for name in 013 020 021 027 043 044 045 061 084 085 093 095 115_kill; do outcome 0 $name; done
	inputs >/dev/null
	sends 'tap 50 50' 046
	sends 'tap 50 50,tap 100 100' 047
	for pair in 086:POST_NOTIFICATIONS,READ_SMS 087: 088:POST_NOTIFICATIONS 087: 089:READ_SMS; do
		outcome 0 "${pair%:*}"
		same "$(granted)" "${pair#*:}"
	done
	cd-app com.example.app uninstall >/dev/null
	outcome 1 022
}

@test "the device's surroundings, and files" {
	given "$(node 0,0,100,100 'id="button_id" text="button_text"')"
	for name in 041 051 069 090 099 110 111 115_air; do outcome 0 $name; done
	cd-net online >/dev/null
	outcome 0 028 -e APP_ID=com.example.app -e BUTTON_ID=button_id -e BUTTON_TEXT=button_text \
		-e PASSWORD=testPassword -e NON_EXISTENT_TEXT=nonExistentText -e NON_EXISTENT_ID=nonExistentId \
		-e URL=secretUrl -e LAT=37.82778 -e LNG=-122.48167
	same "$(echo *.*)" '028_env.mp4 041_take_screenshot_with_filename.png 099_screen_recording.mp4'
}
