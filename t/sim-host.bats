#!/usr/bin/env bats
# cd-sim and its host: what it passes on, what it confines, and what it leaves behind.
# shellcheck disable=SC2016,SC2030,SC2031 # quoted scripts are for inner shells; helpers run within a test

load lib/sim

# Script lines that attach a phone and wait for it.
PLUG='ANDROID_SERIAL=$(simctl plug) && export ANDROID_SERIAL && timeout 60 adb wait-for-device || exit'

setup() {
	[ "$(uname -s)" = Linux ] || skip "the simulator needs Linux"
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
}

# Every process of a simulator names its scratch folder in its environment or its arguments, or
# lives in a sandbox that one of those keeps alive.
nothing_left() {
	same "$(grep -lsF -f /dev/stdin -- /proc/[0-9]*/{environ,cmdline} <<<"$TMPDIR/crewdeck"; ls -A "$TMPDIR")" ""
}

# start_with_phone: in the background, with a daemon on the host and one on the phone.
start_with_phone() {
	cd-sim sh -c "$PLUG"'; adb shell "setsid sleep 999 >/dev/null 2>&1 &"
		setsid sleep "$0" & trap "touch told; exit 9" TERM; touch ready; wait' "$1" 3>&- &
	SIM=$!
	eventually test -e ready
}

@test "the command gets stdin and a scratch SDK, and its status is passed on" {
	run -42 cd-sim sh -c 'cat; echo "$ANDROID_HOME $CD_STATE_DIR $CD_NET_HOLD_MS"; exit 42' <<<input
	[[ $output == input$'\n'"$TMPDIR"/*/sdk\ "$TMPDIR"/*/state\ 0 ]]
	run -0 env SHELL=sh cd-sim --latency measured <<<'echo "real${CD_NET_HOLD_MS-}"'
	same "$output" real
	run -4 cd-sim ./no-such-program
	has "$output" no-such-program
	nothing_left
}

@test "with measured latency a phone takes its time to boot" {
	run -124 cd-sim --latency measured sh -c 'simctl plug && timeout 1 adb wait-for-device'
}

@test "simulators at the same time use different ports" {
	run -0 cd-sim sh -c 'echo $CD_BASE_PORT; cd-sim sh -c "echo \$CD_BASE_PORT"'
	distance=$((lines[0] - lines[1]))
	((${distance#-} > 512))
}

@test "SIGTERM reaches the command, and nothing is left" {
	start_with_phone 999
	kill "$SIM"
	wait "$SIM" || status=$?
	same "$status" 9
	[ -e told ]
	nothing_left
}

@test "even after SIGKILL the simulator's own processes and files go" {
	start_with_phone 1
	kill -9 "$SIM"
	eventually nothing_left
}

# canary COMMAND...: a phone's shell deletes its files and signals a process of the host.
canary() {
	echo alive >canary
	chmod 666 canary
	run -0 "$@" sh -c "$PLUG"'
		sleep 60 >/dev/null &
		adb shell "kill -9 $! 2>/dev/null; ln -s $PWD /data/local/tmp/out; id -u; cat $PWD/canary"
		adb push "$0" /data/local/tmp/out/canary >/dev/null
		adb shell "rm -rf /data/* /sdcard/* $PWD/canary 2>/dev/null; ls /data/local || echo emptied"
		kill -0 $! && echo spared' /etc/passwd
	has "$output" 2000
	lacks "$output" alive
	has "$output" emptied
	has "$output" spared
	same "$(cat canary)" alive
	nothing_left
}

@test "bubblewrap keeps a phone's shell from the host" {
	bwrap --unshare-all --unshare-user --ro-bind / / --dev /dev true || skip "no user namespaces"
	canary cd-sim --sandbox bubblewrap
}

@test "so does proot" {
	canary cd-sim --sandbox proot
}

@test "under proot too, adbd's restart ends what its shells left running" {
	run -0 cd-sim --sandbox proot sh -c "$PLUG"'
		pid=$(adb shell "trap \"\" HUP; sleep 999 >/dev/null 2>&1 </dev/null & echo \$!")
		kill -0 $pid && simctl $ANDROID_SERIAL restart-adbd &&
		timeout 30 sh -c "while test -e /proc/$pid/exe; do sleep 0.05; done"'
}

@test "it needs no root" {
	[ "$(id -u)" = 0 ] || skip "the other tests already run without it"
	# bats keeps its folders private, and the checkout may be too.
	cd "$(mktemp -d /tmp/crewdeck-test.XXXXXX)"
	OPEN_FOLDER=$PWD TMPDIR=$PWD/tmp
	mkdir -p bin share/crewdeck tmp
	cp "$CD_BUILD/bin/cd-sim" bin
	cp -Rp "$SHARE/sim" share/crewdeck
	chown -R nobody .
	for sandbox in auto proot; do
		canary setpriv --reuid=nobody --regid=nogroup --clear-groups bin/cd-sim --sandbox $sandbox
	done
}

teardown() {
	[ -z "${OPEN_FOLDER-}" ] || rm -rf "$OPEN_FOLDER"
}
