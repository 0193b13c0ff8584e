#!/bin/sh
# Run the tests tagged "real" on the SDK's emulators, one file at a time.
set -eu

cd-doctor -H

# An adb server of their own keeps the tests away from the user's devices, and ports above 5585
# keep the user's server away from theirs.
export CD_BASE_PORT="${CD_BASE_PORT:-5600}" CD_TEST_ADB_PORT="${CD_TEST_ADB_PORT:-15037}"
export ADB_EMU=0 ADB_MDNS=0 ADB_USB=0 CD_TEST_REAL=1 BATS_TEST_TIMEOUT=2400
sdk=$(cd-doctor --json | jq -r 'select(.name == "sdk").detail')
PATH=$sdk/platform-tools:$PATH

adb -L "tcp:$CD_TEST_ADB_PORT" nodaemon server >/dev/null 2>&1 &
server=$!
trap 'kill "$server"' EXIT
trap 'exit 130' INT TERM
# An adb client that came before the server listens would start a second one, which nobody stops.
# shellcheck disable=SC2016 # expanded by bash
until bash -c ': </dev/tcp/127.0.0.1/$CD_TEST_ADB_PORT' 2>/dev/null; do
	kill -0 "$server"
	sleep 0.1
done

bats --print-output-on-failure --filter-tags real "$@"
