# Setters beside the same commands through the adb client, and the reading of a large log.
# shellcheck shell=bash source=lib.sh disable=SC2119
source "${BASH_SOURCE[0]%/*}/lib.sh"
on_simulator

awk '{ crash = crash $0 "\n" } END {
	for (i = 0; size < 100e6; i++) {
		line = sprintf("03-04 10:00:01.%03d %5d %5d I Tag%d: a line of ordinary length, the %dth of its kind\n", i % 1000, 200 + i % 50, 300 + i % 70, i % 40, i)
		printf "%s", i % 20000 ? line : crash
		size += length(line)
	}
}' t/fixtures/device/crashes.log >"$SCRATCH/log"
for tool in cd-triage cd-logs; do
	target "$tool --from, 100 MB" "$(median_ms 5 "$tool --from $SCRATCH/log")" ms '<=' 1000
	target "$tool --from, 100 MB: memory" "$(peak_mb "$tool" --from "$SCRATCH/log")" MB '<=' 20
done

ANDROID_SERIAL=$(cd-up 2>/dev/null | jq -r 'select(.type == "device").serial')
export ANDROID_SERIAL

# adb_ms ADB-COMMAND...: the sum of the calls, with no shell between them.
adb_ms() {
	local command
	for command in "$@"; do median_ms 100 "adb $command"; done | awk '{ sum += $1 } END { print sum }'
}

# compare TOOL WRITES READS: a setter reads the old value for `cd-env reset`, writes, and reads back.
# Its journal is emptied before each run, so that it does all three. Calls are separated by ";".
compare() {
	local ours writes reads calls
	ours=$(PREPARE="cd-shell 'rm -f /data/local/tmp/crewdeck-changes/*'" median_ms 100 "$1")
	IFS=';' read -ra calls <<<"$2"
	writes=$(adb_ms "${calls[@]}")
	IFS=';' read -ra calls <<<"$3"
	reads=$(adb_ms "${calls[@]}")
	figure "$1 (simulated phone)" "$ours" ms
	target "  of the same commands through adb" "$(awk "BEGIN { print $ours / ($writes + 2 * $reads) }")" x '<=' 0.5
	figure "  of adb's write and read-back alone" "$(awk "BEGIN { print $ours / ($writes + $reads) }")" x
}

compare "cd-env dark on" "shell cmd uimode night yes" "shell cmd uimode night"
compare "cd-env font 1.3" "shell settings put system font_scale 1.3" "shell settings get system font_scale"
compare "cd-env rotate 1" "shell wm fixed-to-user-rotation enabled;shell wm user-rotation lock 1" \
	"shell wm fixed-to-user-rotation;shell wm user-rotation"
compare "cd-env battery 15" "emu power capacity 15" "shell dumpsys battery"
