#!/bin/bash
# What the simulator itself costs, which is inside every figure that is measured on it.
# shellcheck source=lib.sh
. t/bench/lib.sh

[ -n "${BENCH_SIMULATED-}" ] || figure "cd-sim true" "$(median_ms 5 'cd-sim true')" ms
on_simulator --latency none

cd-up >/dev/null 2>&1
figure "cd-shell true" "$(median_ms 100 'cd-shell true')" ms
figure "cd-shell getprop, which the JVM answers" "$(median_ms 100 'cd-shell getprop ro.secure')" ms
figure "adb shell true (6.1 ms on a real adbd with an instant device)" \
	"$(median_ms 100 'adb shell true')" ms
