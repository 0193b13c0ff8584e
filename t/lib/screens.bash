# For tests of the screen tools, on the app in fixtures/ui/app.xml. Loading this also loads sim.
# shellcheck shell=bash disable=SC2154 # bats sets its own variables

# shellcheck source=sim.bash
source "${BASH_SOURCE[0]%/*}/sim.bash"

setup() {
	export ANDROID_SERIAL=$SERIAL
}

teardown() {
	sim_heal
}

teardown_file() {
	sim_stop
}

install_app() {
	simctl "$SERIAL" app "$FIXTURES/ui/app.xml"
}

# open SCREEN: start the app anew on that screen, and leave its records in $output.
open() {
	run -0 cd-launch org.shop --restart -- --es screen "$1"
	inputs >/dev/null
}

# The input that the app has received since the last call.
inputs() {
	simctl "$SERIAL" inputs
}

# of TEXT FILTER: a filter on each element with that text in $output.
of() {
	field element "select(.text == \"$1\") | $2"
}

# fails_with STATUS CODE COMMAND...: leaves the error's message and hint in $message.
fails_with() {
	run "-$1" --separate-stderr "${@:3}"
	same "$(field error .code)" "$2"
	# shellcheck disable=SC2034 # for the caller
	message=$(field error '.message + " / " + .hint')
}
