#!/usr/bin/env bats
# cd-up: what is started, what "ready" means, and boots that fail.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts for other shells; each test sets its own SERIAL; bats sets $stderr

load lib/fleet

setup_file() {
	unset DISPLAY WAYLAND_DISPLAY
	sim_start
	cd-avd prepare --image 34 >/dev/null 2>&1
}

teardown_file() {
	sim_stop
}

teardown() {
	sim_heal
	cd-down --all >/dev/null
}

@test "three devices are an S24 Ultra, a Fold5 and a Flip7, each ready and with its own identity" {
	up --count 3
	same "$(field device '"\(.serial) \(.profile) \(.api) \(.screen) \(.via)"' | sort | cut -d' ' -f2-)" \
		"s24ultra 34 1080x2340@450 helper
fold5-main 34 1812x2176@420 helper
flip7-main 36 1080x2520@480 helper"
	same "$(field 'done' .status | xargs)" "0 0 0"
	same "$(field device '.androidId // empty' | sort -u | wc -l)" 3
	lacks "$stderr" "restarting its framework"
	has "$(flags_of "$PID")" "-gpu swiftshader_indirect -camera-back emulated -cores 2 -memory 896 -feature -QuickbootFileBacked,-Vulkan,-WiFiPacketStream -lowram -no-boot-anim -read-only"

	same "$(on_phone 'id -u; getprop debug.hwui.drawing_enabled; pm list packages -3; wm density
		for s in window_animation transition_animation animator_duration; do settings get global ${s}_scale; done
		settings get global stay_on_while_plugged_in' | xargs)" \
		"0 1 Physical density: 420 Override density: 450 0 0 0 7"
	run -0 cd-shell -s all settings get secure android_id
	same "$(field output .text | sort -u | wc -l)" 3
	cd-down
	nothing_left
}

@test "clones that would share an ANDROID_ID get a new key and a restart" {
	simctl all fault same-random
	up --count 2 --api 34
	same "$(field device '.androidId // empty' | sort -u | wc -l)" 2
	same "$(grep -c "restarting its framework" <<<"$stderr")" 1
}

@test "profiles come from a file as users save it, and a screen can be 7680x2160" {
	printf '\xef\xbb\xbf{"profiles":[\r\n{"name":" Kiosk ","width":1280,"height":800,"density":200,"minApi":99,"x":1}]}\r\n' \
		>"$BATS_TEST_TMPDIR/kiosk.json"
	up --profiles-file "$BATS_TEST_TMPDIR/kiosk.json" --screen 7680x2160 --api 34 --window
	same "$(field device '"\(.profile) \(.screen) \(.belowMinApi)"' | sort)" \
		"7680x2160@960 7680x2160@960 null
Kiosk 1280x800@200 true"
	lacks "$(flags_of "$PID")" -no-window
	SERIAL=$(field device 'select(.profile != "Kiosk").serial')
	has "$(on_phone wm size)" "Override size: 7680x2160"
}

@test "bad requests exit 2 and a fleet that does not fit exits 5, before anything starts" {
	echo '{"profiles":[
		{"name":"a","width":"wide","height":800,"density":200}]}' >"$BATS_TEST_TMPDIR/bad.json"
	while IFS='|' read -r arguments message; do
		# shellcheck disable=SC2086 # split on purpose
		run -2 cd-up $arguments
		has "$(field error .message)" "$message"
	done <<-END
		--profiles s24ultra,nokia|no profile is named "nokia"
		--screen 1080|WxH
		--screen 7681x2160|200 to 7680
		--screen 1080x2340@7|72 to 2000 dpi
		--profiles-file $BATS_TEST_TMPDIR/bad.json|bad.json:2:
		--avd nonesuch|no AVD
		--avd nonesuch --count 2|one device
		--avd crewdeck-34-google_atd-r896-c2|base of clones
		--base-port $((CD_BASE_PORT + 1))|even
	END
	run -4 cd-up --api 29
	same "$(field error .hint)" "cd-setup --images 29/google_atd"
	CD_RAM_BUDGET_MB=4000 run -5 cd-up --count 3
	has "$(field error '.code + .message')" "no_memorythis fleet needs about 4488 MB"
	nothing_left
}

@test "--ensure reuses the caller's devices and starts only what is missing" {
	up --api 34
	local first=$SERIAL
	up --ensure --count 2 --api 34
	same "$(field device 'select(.reused).serial')" "$first"
	same "$(listed .serial | wc -l)" 2
	up --ensure --profiles fold5-main --api 34
	same "$(field device .reused)" true
	cd-down "$first"
	up --ensure
	same "$(field device '[.profile, .reused]')" '["fold5-main",true]'
	CD_OWNER=other CD_RAM_BUDGET_MB=2000 run -5 cd-up --ensure
}

@test "a host without virtualization is told so before any launch" {
	wrap_emulator 'printf "accel:\n3\nKVM requires a CPU that supports vmx or svm\naccel\n"; exit 3'
	run -4 wrapped cd-up
	same "$(field error '.code + ": " + .message')" \
		"no_acceleration: the emulator has no hardware acceleration: KVM requires a CPU that supports vmx or svm"
}

@test "an emulator that exits ends its wait with stage and log, and the others come up" {
	simctl all fault boot-crash "emulator-$((CD_BASE_PORT + 2)) "
	run -4 cd-up --count 2 --api 34
	same "$(field error .code)" boot_failed
	has "$(field error .message)" "waiting for adb to see the device: the emulator exited"
	has "$(field error .message)" "The emulator has crashed"
	same "$(listed '.serial + .state')" "emulator-${CD_BASE_PORT}ready"
}

@test "a device is reported as it becomes ready, and one that hangs times out with its stage" {
	simctl all fault boot-hang "emulator-$((CD_BASE_PORT + 2)) "
	cd-up --count 2 --api 34 >"$BATS_TEST_TMPDIR/out" 3>&- &
	eventually grep -q '"done"' "$BATS_TEST_TMPDIR/out"
	same "$(listed .state | xargs)" "ready starting"
	kill $!
	wait $! || true
	same "$(recorded .ready)" true

	run -4 cd-up --timeout 1
	same "$(field error .code)" boot_timeout
	[[ $(field error .message) =~ ^(launching|waiting\ for).*timed\ out ]]
}

@test "ready waits for the input service, and clears System UI's dialog but not an app's own" {
	boot_with_dialog() {
		simctl all fault no-service '^input$'
		cd-up >"$BATS_TEST_TMPDIR/out" 3>&- &
		SERIAL=emulator-$CD_BASE_PORT
		sim_wait
		for _ in once again; do
			eventually sh -c 'simctl "$0" history | grep -q "^run service check input"' "$SERIAL"
		done
		simctl "$SERIAL" anr "$1"
		sim_heal
		wait $!
	}
	boot_with_dialog com.android.systemui
	lacks "$(on_phone dumpsys window | grep mCurrentFocus)" "Not Responding"
	cd-down
	boot_with_dialog com.example.app
	has "$(on_phone dumpsys window | grep mCurrentFocus)" "Not Responding: com.example.app"
}

@test "a locked screen, a setting that does not hold or a missing helper is not ready" {
	simctl all fault reply '^dumpsys window displays$' --value '    isKeyguardShowing=true'
	CD_UNLOCK_MS=100 run -4 cd-up
	has "$(field error .message)" "unlocking the screen"
	sim_heal
	simctl all fault ignore 'settings put global window_animation_scale'
	run -1 cd-up
	has "$(field error .message)" "window_animation_scale reads 1.0, not 0"
	sim_heal
	simctl all fault helper-start
	run -4 cd-up
	same "$(field error .code)" no_helper
	nothing_left
	up --allow-no-helper
	same "$(field device .via)" fallback
}

@test "an unauthorized device is reported with its remedy" {
	simctl all fault boot-hang
	CD_AUTHORIZE_MS=50 cd-up >"$BATS_TEST_TMPDIR/out" 3>&- &
	eventually simctl "emulator-$CD_BASE_PORT" history
	simctl "emulator-$CD_BASE_PORT" unauthorized
	wait $! || true
	output=$(cat "$BATS_TEST_TMPDIR/out")
	same "$(field error .code)" device_unauthorized
	has "$(field error .hint)" adbkey
}

@test "--cores, --wifi and --load hold by the time the device is reported" {
	CD_LOAD_SAMPLE_MS=20 up --api 34 --cores 1 --wifi --load low
	same "$(field device .cores) $(field load .apps)" "1 30"
	has "$(flags_of "$PID")" "-cores 1 "
	same "$(on_phone pm list packages -3 | wc -l)" 30
	same "$(on_phone dumpsys connectivity | grep -c -e 'ni{WIFI CONNECTED' -e 'ni{MOBILE[^ ]* CONNECTED')" 2
}
