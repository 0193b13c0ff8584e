# Reading and acting, as whole processes on one warm simulated phone.
# shellcheck shell=bash source=lib.sh
source t/bench/lib.sh
# shellcheck disable=SC2119 # no options
on_simulator

ANDROID_SERIAL=$(cd-up | jq -r 'select(.type == "device") | .serial')
export ANDROID_SERIAL

rows() {
	echo "<screen name=\"rows$1\"><node bounds=\"[0,100][1080,2000]\">"
	echo "<node repeat=\"$1\" text=\"Row {n}\" clickable=\"true\" bounds=\"[0,100][1080,200]\"/>"
	echo '</node></screen>'
}

cat >"$SCRATCH/app.xml" <<-EOF
	<app format="1" package="org.bench">
	<screen name="start" on-show="go {extra:screen}"/>
	<screen name="buttons">
	<TextView id="count" text="Count 0"/>
	<Button text="Add" on-tap="count count; log changed"/>
	<Button text="Nothing" on-tap="log nothing"/>
	</screen>
	<screen name="clock" tick="20" on-tick="count time"><TextView id="time" text="0"/></screen>
	$(rows 40) $(rows 500) $(rows 5000)
	</app>
EOF
simctl "$ANDROID_SERIAL" app "$SCRATCH/app.xml"

open() {
	cd-launch org.bench --restart -- --es screen "$1" >/dev/null
}

open rows40
median_ms 1000 cd-screen >/dev/null # until the simulator's JVM has compiled the helper
ours=$(median_ms 300 cd-screen)
adb=$(median_ms 100 'adb shell true')
figure 'cd-screen, 40 elements' "$ours" ms
figure 'adb shell true' "$adb" ms
target 'cd-screen / adb shell true' "$(ratio "$ours" "$adb")" x '<=' 0.5
target 'cd-screen, peak memory' "$(peak_mb cd-screen)" MB '<=' 3

open rows500
small=$(median_ms 100 cd-screen)
open rows5000
large=$(median_ms 50 cd-screen)
figure 'cd-screen, 500 nodes' "$small" ms
figure 'cd-screen, 5,000 nodes' "$large" ms
target '5,000 nodes / 500 nodes' "$(ratio "$large" "$small")" x '<=' 12

# The whole process, so this counts the read and the tap before the change as well.
open buttons
target 'cd-tap, from its start to the settled screen' "$(median_ms 20 'cd-tap Add')" ms '<=' 130
target 'cd-tap that changes nothing' "$(median_ms 3 'cd-tap Nothing')" ms '<=' 530
CD_SETTLE_CAP_MS=200 open clock
target 'cd-key on a screen that never rests' "$(median_ms 1 'cd-key tab')" ms '<=' 3050
