#!/bin/bash
# Flows: what cd-flow itself costs, on one warm simulated phone, and how fast it checks files.
# shellcheck source=lib.sh
source "${0%/*}/lib.sh"
on_simulator "$@"

# flow NAME COUNT COMMAND: a flow with so many copies of one command.
flow() {
	printf 'appId: dev.crewdeck.notes\n---\n' >"$SCRATCH/$1.yaml"
	for ((i = 0; i < $2; i++)); do echo "- $3"; done >>"$SCRATCH/$1.yaml"
}

# own_ms COMMAND: the processor time of cd-flow itself, which leaves out the device's.
own_ms() {
	hyperfine -N --style none --runs 3 --export-json "$SCRATCH/own.json" "$1" 2>/dev/null
	jq '.results[0] | (.user + .system) * 1000' "$SCRATCH/own.json"
}

cd-up 2>/dev/null | cd-install -s - "$CD_BUILD/share/crewdeck/sample/notes.apk" |
	cd-flow -s - share/sample/add-item.yaml >/dev/null
flow nothing 1 clearKeychain
flow one 1 'assertVisible: Send'
flow script 1 "assertTrue: \${1 + 1 === 2}"
flow taps 100 'tapOn: {id: status}'

echo "Flows (simulated phone)"
target "exec to the end of a first step that needs no device" "$(median_ms 50 "cd-flow $SCRATCH/nothing.yaml")" ms '<=' 10
target "exec to the end of a first assertVisible" "$(median_ms 50 "cd-flow $SCRATCH/one.yaml")" ms '<=' 10
figure "exec to the end of a first script" "$(median_ms 50 "cd-flow $SCRATCH/script.yaml")" ms
target "processor time of a tap step" "$(ratio "$(CD_SETTLE_FIRST_MS=1 own_ms "cd-flow $SCRATCH/taps.yaml")" 100)" ms '<=' 2
target "peak memory of the sample flow" "$(peak_mb cd-flow share/sample/add-item.yaml)" MB '<=' 10
target "peak memory with the script engine" "$(peak_mb cd-flow "$SCRATCH/script.yaml")" MB '<=' 10

CORPUS=../shared/corpus
if [ -d "$CORPUS/flows" ]; then
	# shellcheck source=../lib/flow.bash
	source t/lib/flow.bash
	(set +o pipefail && stand_in_corpus "$SCRATCH/corpus")
	target "checking the whole corpus" "$(median_ms 10 "cd-flow --check $SCRATCH/corpus")" ms '<=' 1000
fi
