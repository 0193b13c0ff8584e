#!/bin/sh
# Run the named fuzzers from their seeds in t/fuzz/seeds/NAME. What fails is kept in build/fuzz.
set -eu

if [ "$1" != --one ]; then
	printf '%s\n' "$@" | xargs -P "$JOBS" -n 1 sh "$0" --one
	exit
fi

name=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/corpus"
if [ -n "${FUZZ_SECONDS-}" ]; then
	set -- "-max_total_time=$FUZZ_SECONDS"
else
	set -- -seed=1 -runs=5000
fi
if TMPDIR=$scratch CD_STATE_DIR=$scratch/state ANDROID_ADB_SERVER_PORT=none "build/fuzz/bin/$name" "$@" \
	-timeout=20 -max_len=16384 -close_fd_mask=3 "-artifact_prefix=build/fuzz/$name-" \
	"$scratch/corpus" "t/fuzz/seeds/$name" 2>"$scratch/log"; then
	echo "fuzz $name: $(tail -n 1 "$scratch/log")"
else
	tail -n 60 "$scratch/log"
	echo "fuzz $name: FAILED"
	exit 1
fi
