#!/bin/sh
# Run the benchmarks one after another. A missed target is printed; only a broken script fails.
set -eu

status=0
for script in "$@"; do
	printf '\n== %s\n' "$(basename "$script" .sh)"
	bash "$script" || status=1
done
exit "$status"
