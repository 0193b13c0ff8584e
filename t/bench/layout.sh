# The default layout sweep of the sample app, on one simulated phone and on three.
# shellcheck shell=bash source=lib.sh
. t/bench/lib.sh
# shellcheck disable=SC2119 # it takes no options here
on_simulator

export CD_LAYOUT_WATCH_MS=0
cd-up --count 3 --api 34 2>/dev/null | cd-install -s - build/share/crewdeck/sample/notes.apk >"$SCRATCH/phones"
one=$(jq -rs '.[0].serial' "$SCRATCH/phones")
sweep="cd-layout dev.crewdeck.notes --out $SCRATCH"

figure "15 combinations on one simulated phone, with no watch" "$(median_ms 2 "$sweep -s $one")" ms
figure "the same on three" "$(median_ms 2 "$sweep -s all")" ms
# shellcheck disable=SC2086 # split on purpose
figure "peak memory" "$(peak_mb $sweep -s "$one" --fonts 1)" MB
