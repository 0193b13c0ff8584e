#!/bin/sh
# Lint the given files, each with the checker for its kind. JOBS and TIDY_FLAGS come from make.
set -u

files=$(printf '%s\n' "$@")
status=0

# check PATTERN COMMAND...: run COMMAND, in parallel batches, on the files that match PATTERN.
check() {
	matching=$(printf '%s\n' "$files" | grep -E "$1") || return 0
	shift
	printf '%s\n' "$matching" | xargs -P "$JOBS" -n 8 "$@" || status=1
}

check '\.(c|h|java)$' clang-format --dry-run -Werror
check '\.(sh|bash|bats)$|^\.ci/run$' shellcheck -x -P SCRIPTDIR
check '^man/' mandoc -Tlint -W warning
# shellcheck disable=SC2016 # expanded by the inner shell
check '\.c$' sh -c 'out=$(clang-tidy --quiet "$@" -- $TIDY_FLAGS 2>&1) || { echo "$out" | grep -v " generated.$"; exit 1; }' tidy
exit "$status"
