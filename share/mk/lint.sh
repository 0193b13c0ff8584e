#!/bin/sh
# Lint the given files, each with the checker for its kind. JOBS and TIDY_FLAGS come from make.
set -u

files=$(printf '%s\n' "$@")
status=0

# matching PATTERN: print the files that match, and fail if there is none.
matching() {
	printf '%s\n' "$files" | grep -E "$1"
}

# check PATTERN COMMAND...: run COMMAND, in parallel batches, on the files that match PATTERN.
check() {
	chosen=$(matching "$1") || return 0
	shift
	printf '%s\n' "$chosen" | xargs -P "$JOBS" -n 8 "$@" || status=1
}

check '\.(c|h|java)$' clang-format --dry-run -Werror
check '\.(sh|bash|bats)$|^\.ci/run$' shellcheck -x -P SCRIPTDIR
# The type checkers are slow to start, so each runs once.
if chosen=$(matching '\.py$'); then
	printf '%s\n' "$chosen" | xargs mypy --strict --no-error-summary --cache-dir build/mypy || status=1
fi
if matching '\.[cm]?js$' >/dev/null; then
	build/npm/typescript/node_modules/.bin/tsc --project share/mk/tsconfig.json || status=1
fi
check '^man/' mandoc -Tlint -W warning
# shellcheck disable=SC2016 # expanded by the inner shell
check '\.c$' sh -c 'out=$(clang-tidy --quiet "$@" -- $TIDY_FLAGS 2>&1) || { echo "$out" | grep -v " generated.$"; exit 1; }' tidy
exit "$status"
