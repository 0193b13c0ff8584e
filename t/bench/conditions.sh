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

# compare TOOL ADB-COMMAND...: the adb side is the sum of its calls, with no shell between them.
compare() {
	local ours theirs=0 command
	ours=$(median_ms 50 "$1")
	for command in "${@:2}"; do
		theirs=$(awk -v a="$theirs" -v b="$(median_ms 30 "adb $command")" 'BEGIN { print a + b }')
	done
	figure "$1 (simulated phone)" "$ours" ms
	target "  of the time of $(($# - 1)) adb calls" "$(ratio "$ours" "$theirs")" x '<=' 0.5
}

compare "cd-env dark on" "shell cmd uimode night yes" "shell cmd uimode night"
compare "cd-env font 1.3" "shell settings put system font_scale 1.3" "shell settings get system font_scale"
compare "cd-env rotate 1" "shell wm fixed-to-user-rotation enabled" "shell wm user-rotation lock 1" \
	"shell wm fixed-to-user-rotation" "shell wm user-rotation"
compare "cd-env battery 15" "emu power capacity 15" "shell dumpsys battery"
