#!/bin/bash
# The whole demo, and the size and start-up of a static program.
# shellcheck source=lib.sh
. t/bench/lib.sh

started=$EPOCHREALTIME
DEMO_OUT=$SCRATCH/demo sh share/sample/demo.sh simulated >/dev/null 2>&1
target "the demo: both runs and the hunt (simulated)" "$(awk "BEGIN { print $EPOCHREALTIME - $started }")" s '<=' 35

if [[ $CD_BUILD != */static ]]; then
	echo "  the static cd-tap is measured by: make bench STATIC=1"
	exit
fi
strip -o "$SCRATCH/cd-tap" "$CD_BUILD/bin/cd-tap"
target "static cd-tap, stripped" "$(ratio "$(wc -c <"$SCRATCH/cd-tap")" 1000000)" MB '<=' 1
target "static cd-tap, start to exit" "$(median_ms 500 "$SCRATCH/cd-tap --version")" ms '<=' 1
