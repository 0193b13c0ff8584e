#!/usr/bin/env bash
# Bringing fleets up and down on simulated phones with no latency, and the idle watcher's memory.
# shellcheck source=lib.sh
. t/bench/lib.sh
on_simulator --latency none

cycle_ms() {
	median_ms "$1" "sh -c 'cd-up --count $2 --api 34 && cd-down'"
}

cd-up --count 4 --api 34 >/dev/null 2>&1
watcher=$(jq .pid "$CD_STATE_DIR/watcher.json")
target "idle watcher, private memory" \
	"$(awk '/^Private_Dirty/ { print $2 / 1024 }' "/proc/$watcher/smaps_rollup")" MB '<=' 1
figure "cd-ls, four phones" "$(median_ms 20 cd-ls)" ms
cd-down >/dev/null

four=$(cycle_ms 3 4)
sixteen=$(cycle_ms 2 16)
figure "4 simulated phones up and down" "$four" ms
figure "16 simulated phones up and down" "$sixteen" ms
target "cost per phone, 16 against 4" "$(ratio "$(ratio "$sixteen" 4)" "$four")" times '<=' 1.25
