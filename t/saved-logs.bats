#!/usr/bin/env bats
# cd-triage, cd-logs and cd-perf on saved files.
# shellcheck disable=SC2154 # bats sets $stderr

load lib/common

LOG=$FIXTURES/device/crashes.log

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

findings() {
	cd-triage --from "$1" | jq -c 'del(.time)'
}

@test "each kind of crash is found once, with the top frame in the app's own code" {
	run -0 cd-triage --from "$LOG"
	same "$(field crash '"\(.kind) \(.pkg) \(.fatal) \(.topFrame)"')" "$(
		cat <<-'END'
			java org.example.shop true org.example.shop.Cart.total(Cart.kt:42)
			java org.example.shop2 true java.util.Arrays.copyOf(Arrays.java:3161)
			native org.example.game true /data/app/org.example.game-1/lib/x86_64/libgame.so (load_level+32)
			react-native org.example.feed false null
			react-native org.example.feed true openPost@1:52011
			flutter org.example.dart false Inbox.open (package:inbox/main.dart:18:9)
			flutter org.example.dart false Tile.build (package:inbox/tile.dart:7:3)
		END
	)"
	same "$(field crash '.cause // empty')" $'java.lang.NumberFormatException: For input string: "x"\nbad level'
	has "$(field crash .exception)" $'thrown building Row:\nNull check operator used on a null value'
	same "$(field anr '[.pkg, .process, .pid, .exception]')" \
		'["org.example.shop","org.example.shop:sync",105,"executing service org.example.shop/.Sync"]'
	run -1 cd-triage --from - --app org.example.shop --check <"$LOG"
	same "$(field triage '[.crashes, .anrs]')" '[1,1]'
}

@test "script frames with no place or a spaced name, and Flutter's later errors, are read" {
	cat >"$BATS_TEST_TMPDIR/log" <<-'END'
		E/AndroidRuntime(  7): FATAL EXCEPTION: mqt_v_native
		E/AndroidRuntime(  7): com.facebook.react.common.JavascriptException: Error: no total, stack:
		E/AndroidRuntime(  7): reduce@-1
		E/AndroidRuntime(  7): get total@1:420
		E/AndroidRuntime(  7): pay@1:99
		I/flutter (  8): Another exception was thrown: Bad state: No element
		I/flutter (  8): an ordinary line
	END
	run -0 cd-triage --from "$BATS_TEST_TMPDIR/log"
	same "$(field crash '[.topFrame, (.frames | length)]')" $'["get total@1:420",3]\n[null,0]'
	same "$(field crash 'select(.kind == "flutter").exception')" "Bad state: No element"
}

@test "a trace gives the main thread of the process that hung, and no other" {
	run -0 cd-triage --from "$FIXTURES/device/anr.txt"
	same "$(field anr '[.pkg, .exception, .topFrame, .cause]')" \
		'["org.example.shop","Input dispatching timed out","org.example.shop.Store.save(Store.kt:9)","waiting to lock <0x01> (a java.lang.Object) held by thread 5"]'
}

@test "every format of a log, with a BOM or CRLF, reads the same" {
	expected=$(findings "$LOG")
	line='^(\S+ \S+) +([0-9]+) +([0-9]+) (.) ([^ :]+) *: (.*)'
	while read -r format; do
		sed -E "s|$line|$format|" "$LOG" >saved
		same "$(findings saved)" "$expected"
	done <<-'END'
		\1 \4/\5(  \2): \6
		\4/\5(  \2): \6
		[ \1   \2: \3 \4/\5 ]\n\6
		2027-\1 +0100 u0_a12 \2 \3 \4 \5: \6
		1800000000.123 10123 \2 \3 \4 \5: \6
		2027-\1 \2-\3/org.example \4/\5: \6
		2027-\1  \2-\3  \5   org.example   \4  \6
		\x1b[38;5;196m&\x1b[0m
		&\r
		&\r\r
	END
	{ printf '\xef\xbb\xbf' && tail -n +2 "$LOG"; } >saved
	same "$(findings saved)" "$expected"
	same "$(cd-logs --from saved --all)" "$(cd-logs --from "$LOG" --all)"
}

@test "what is no log is refused by name" {
	printf '%s\n' '--------- beginning of main' 'E/AndroidRuntime: FATAL EXCEPTION: main' >hello
	tr '\n' '\r' <"$LOG" >old-mac
	run -2 --separate-stderr cd-triage --from old-mac
	has "$stderr" "carriage return"
	iconv -f UTF-8 -t UTF-16 "$LOG" >wide
	for tool in cd-triage cd-logs cd-perf; do
		run -2 --separate-stderr "$tool" --from hello
		has "$stderr" "hello: no"
		run -2 --separate-stderr "$tool" --from wide
		has "$stderr" UTF-16
	done
}

@test "logs keeps an app's lines, folds repeats and stacks, and says what it left out" {
	run -0 cd-logs --from "$LOG" org.example.shop -H
	same "${lines[0]}" "10:00:07 I Shop: tick (x3)"
	same "${lines[1]}" "10:00:08 W Sync: late: 3 s"
	has "$output" "step8(ActivityThread.java:8) (+2 frames)"
	has "$output" "ANR in org.example.shop:sync"
	lacks "$output" debugging
	lacks "$output" shop2
	run -0 cd-logs --from "$LOG" -n 2 --grep ACTIVITYMANAGER
	same "$(field logs '[.shown, .earlier]')" '[2,7]'
	run -0 cd-logs --from "$LOG" --all
	same "$(field logs .shown)" "$(grep -c '^03-04.*: .' "$LOG")"
	printf 'I/Long(  1): x%s\n' "$(printf 'é%.0s' {1..150})" >long
	run -0 cd-logs --from long
	same "$(field log .message)" "x$(printf 'é%.0s' {1..99})…"
}

@test "a log with thousands of crashes loses none" {
	for _ in {1..400}; do cat "$LOG"; done >many
	run -0 sh -c 'cd-triage --from many | tail -n 1'
	same "$(field triage '[.crashes, .anrs]')" '[2800,400]'
}

@test "perf reads saved frames and memory" {
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$FIXTURES/device/vitals.txt"; } >saved
	run -0 cd-perf --from saved
	same "$(field frames '[.pkg, .total, .janky, .jankPercent, .p50Ms, .p99Ms]')" '["org.example.shop",200,5,2.5,6,31]'
	same "$(field memory '[.pssKB, .javaHeapKB, .nativeHeapKB, .rssKB]')" '[52000,4100,8200,null]'
}

@test "real logs give the crashes and the lines that grep counts" {
	needs_corpus
	for file in "$CORPUS"/logcat/{andlogview,fractal-forge}/*; do
		run -0 cd-triage --from "$file"
		same "$(field triage '"\(.crashes) \(.anrs)"')" "$(grep -c 'FATAL EXCEPTION' "$file") $(grep -c 'ANR in ' "$file")"
		case $file in
		*long*) count=$(tr -d '\r' <"$file" | grep -vcE '^(\[ |-----|$)') ;;
		*) count=$(tr -d '\r' <"$file" | grep -E '^([0-9-]{5} [0-9:.]{12} |./)' | grep -vcE '^[^:]*(:..:[^:]*)?: ?$') ;;
		esac
		same "$(cd-logs --from "$file" --all | tail -n 1 | jq .shown) $file" "$count $file"
	done
	run -0 cd-triage --from "$CORPUS/logcat/andlogview/goldfish_omr1_threadtime.log"
	same "$(field anr '[.pkg, .pid]')" '["name.mlopatkin.shuttle",18535]'
}

@test "real tombstones and traces give the first frame that grep finds in the app" {
	needs_corpus
	while read -r file type package pattern; do
		run -0 cd-triage --from "$CORPUS/logcat/$file"
		same "$(field "$type" .pkg)" "$package"
		same "$(field triage '.crashes + .anrs')" 1
		same "$(field "$type" .topFrame)" "$(grep -m 1 -oE "$pattern" "$CORPUS/logcat/$file")"
	done <<-'END'
		xcrash/tombstone_java.txt crash xcrash.sample xcrash\.sample\.Main.*\)
		xcrash/tombstone_native_x86_64.txt crash xcrash.sample /data/app/.*\)
		xcrash/tombstone_anr_x86_64.txt anr xcrash.sample xcrash\.sample\.Main.*\)
		xcrash/tombstone_anr_arm64-v8a.txt anr xcrash.sample xcrash\.sample\.Main.*\)
		sentry/thread_dump.txt anr io.sentry.samples.android io\.sentry\.samples.*Activity.2\.run.*\)
		sentry/thread_dump_native_only.txt anr io.sentry.samples.android /apex/[^ ]*libc.so \(syscall\+28\)
	END
}

@test "real dumps give the figures that awk reads, and the rest a clear error" {
	needs_corpus
	for file in "$CORPUS"/dumpsys/*/*; do
		frames=$(awk '/^Total frames/ { t = $4 + 0 } /^Janky frames:/ { j = $3 } /^90th perc/ { print t, j, $3 + 0; exit }' "$file")
		memory=$(awk '/Java Heap:/ { j = $3 } /TOTAL PSS:/ { print $3, $6, j; exit }' "$file")
		if [ -z "$frames$memory" ]; then
			run -2 --separate-stderr cd-perf --from "$file"
			has "$stderr" "$file: "
		else
			run -0 cd-perf --from "$file"
			same "$(field frames '"\(.total) \(.janky) \(.p90Ms)"')" "$frames"
			same "$(field memory '"\(.pssKB) \(.rssKB) \(.javaHeapKB)"')" "$memory"
		fi
	done
}
