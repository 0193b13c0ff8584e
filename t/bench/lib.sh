# Shared by the benchmarks, which `make bench` runs with bash from the project's root.
# shellcheck shell=bash
set -euo pipefail

# Extra certificates triple Node's start-up time, which would flatter us.
unset NODE_EXTRA_CA_CERTS CD_FORMAT
export ADB_MDNS=0 ADB_USB=0 MOBILEMCP_DISABLE_TELEMETRY=1 AGENT_DEVICE_NO_UPDATE_NOTIFIER=1

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

# on_simulator [OPTION...]: start the calling script again under cd-sim, unless it is there already.
on_simulator() {
	[ -z "${BENCH_SIMULATED-}" ] || return 0
	rm -rf "$SCRATCH"
	BENCH_SIMULATED=1 exec cd-sim "$@" bash "$0"
}

# median_ms RUNS COMMAND: median wall time of a whole process, started with no shell.
# The command in PREPARE, if there is one, runs untimed before each run.
median_ms() {
	hyperfine -N --style none --warmup "$(($1 / 5))" --runs "$1" ${PREPARE:+--prepare "$PREPARE"} \
		--export-json "$SCRATCH/timing.json" "$2" 2>"$SCRATCH/timing.log" ||
		{ cat "$SCRATCH/timing.log" >&2 && return 1; }
	jq '.results[0].median * 1000' "$SCRATCH/timing.json"
}

# peak_mb COMMAND...: peak resident memory, whatever the exit status.
peak_mb() {
	/usr/bin/time -q -f %M -o "$SCRATCH/rss" "$@" >/dev/null || true
	ratio "$(cat "$SCRATCH/rss")" 1024
}

ratio() {
	awk -v a="$1" -v b="$2" 'BEGIN { print a / b }'
}

# figure LABEL VALUE UNIT
figure() {
	printf '  %-62s %10.2f %s\n' "$1" "$2" "$3"
}

# target LABEL VALUE UNIT '<='|'>=' GOAL
target() {
	local verdict
	verdict=$(awk -v a="$2" -v b="$5" "BEGIN { print (a $4 b) ? \"met\" : \"MISSED\" }")
	printf '  %-62s %10.2f %-7s target %s %s: %s\n' "$1" "$2" "$3" "$4" "$5" "$verdict"
}
