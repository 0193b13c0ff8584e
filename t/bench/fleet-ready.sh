#!/usr/bin/env bash
# Three phones to ready, modelled: the simulator waits as long as real devices were measured to.
# shellcheck source=lib.sh
. t/bench/lib.sh

# Modelled, the base would take over a minute to build, so a quick simulator makes it.
if [ -z "${BENCH_SIMULATED-}" ]; then
	# shellcheck disable=SC2016 # expanded by the inner shells
	cd-sim sh -c 'cd-avd prepare --image 34,36 >/dev/null 2>&1 && cp -R "$HOME/.android" "$0"' "$SCRATCH"
	# shellcheck disable=SC2016
	BENCH_SIMULATED=1 cd-sim --latency measured \
		sh -c 'cp -R "$0/.android" "$HOME" && sed -i "s|^path=.*/avd/|path=$ANDROID_AVD_HOME/|" "$ANDROID_AVD_HOME"/*.ini && bash "$1"' \
		"$SCRATCH" "$0"
	exit
fi

target "three phones ready, modelled, launched 3 s apart" \
	"$(ratio "$(median_ms 1 'cd-up --count 3')" 1000)" s '<=' 19
cd-down >/dev/null
