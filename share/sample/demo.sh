#!/bin/sh
# The main job in three parts; `make demo` runs it. Usage: demo.sh simulated|real
set -eu

here=$(dirname "$0")
out=${DEMO_OUT:-build/demo}

case ${1-} in
simulated)
	echo "These phones are simulated (cd-sim); 'make demo-real' uses real emulators."
	exec cd-sim sh "$0" real
	;;
real) ;;
*)
	echo "usage: $0 simulated|real" >&2
	exit 2
	;;
esac

# expect STATUS COMMAND...
expect() {
	wanted=$1
	shift
	echo "\$ $*"
	status=0
	"$@" || status=$?
	[ "$status" = "$wanted" ] && return
	echo "demo: that should have ended with status $wanted, not $status" >&2
	exit 1
}

# Phones of its own, so that the demo leaves the user's alone.
export CD_FORMAT=text CD_OWNER="demo-$$"
unset BUGGY DATA_DIR ANDROID_SERIAL
trap cd-down EXIT
trap 'exit 1' INT TERM
expect 0 cd-up --count 3 --allow-no-helper

# fresh: each part starts with an app that has no data.
fresh() {
	cd-app -s all dev.crewdeck.notes clear >/dev/null
}

printf '\n1. Three phones on bad networks, against a server with planted bugs\n'
expect 1 env BUGGY=1 cd-run -s all "$here/demo.json"
fresh

printf '\n2. The same, against the fixed server\n'
expect 0 cd-run -s all "$here/demo.json"

printf '\n3. A hunt for a bug that random faults seldom meet: a race of 1 ms in the server\n'
expect 1 cd-hunt -s all "$here/zoo.json" --var server-bug=version-race --out "$out"
