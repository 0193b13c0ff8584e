# The slow cases of the screen tools.
# shellcheck disable=SC2154 # fails_with sets $message
load ../lib/screens

setup_file() {
	sim_start
	sim_boot
	install_app
}

@test "every real screen gives the same elements through the helper as from its dump" {
	needs_corpus
	local dump elements='select(.type == "element") | [.role, (.text | gsub("\n"; " ")), .id]'
	for dump in "$CORPUS"/screens/*/*.xml; do
		on_phone wm size "$(cd-screen --from "$dump" | jq -r '.size // empty')"
		cp "$dump" "$BATS_TEST_TMPDIR/dump.xml"
		echo '<app format="1" package="org.recorded"><screen name="a" dump="dump.xml"/></app>' \
			>"$BATS_TEST_TMPDIR/app.xml"
		simctl "$SERIAL" app "$BATS_TEST_TMPDIR/app.xml"
		cd-launch org.recorded --restart >/dev/null
		diff --label "$dump" <(cd-screen --from "$dump" | jq -c "$elements") <(cd-screen | jq -c "$elements")
	done
	on_phone wm size reset
}

@test "an app that hangs is said not to respond" {
	open home
	run cd-tap Hang
	same "$(field tap .settled) $(field screen .stalled)" 'false true'
	fails_with 1 not_found cd-tap Add
	has "$message" 'not responding'
	on_phone am force-stop org.shop
}

@test "a hundred taps count to a hundred" {
	open home
	for _ in {1..100}; do cd-tap --id add >/dev/null; done
	cd-assert --id count --value 'Count 100' --wait 0
}
