#!/usr/bin/env bats
# crewdeck installed outside the checkout, and run by a user who is not root.

load ../lib/common

setup() {
	PLACE=$(mktemp -d /tmp/crewdeck-install.XXXXXX)
	chmod 755 "$PLACE"
	mkdir -m 777 "$PLACE/home"
	cd "$PLACE/home" || return
}

teardown() {
	rm -rf "$PLACE"
}

# as_user PREFIX COMMAND...: with nothing of the tests' environment.
as_user() {
	local become=()
	[ "$(id -u)" != 0 ] || become=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	"${become[@]}" env -i HOME="$PLACE/home" PATH="$1/bin:/usr/bin:/bin" "${@:2}"
}

runs_the_main_job() {
	local scenario=$1/share/crewdeck/sample/demo.json
	run -1 as_user "$1" BUGGY=1 cd-sim cd-run -H "$scenario"
	has "$output" VIOLATION
	run -0 as_user "$1" cd-sim cd-run -H "$scenario"
	has "${lines[-1]}" OK
}

@test "from the binary tarball, whose programs are static and complete their options" {
	env -u MAKEFLAGS make -s -C "$ROOT" dist
	tar -xzf "$ROOT"/build/dist/crewdeck-*-linux-*.tar.gz -C "$PLACE"
	prefix=$(echo "$PLACE"/crewdeck-*)
	runs_the_main_job "$prefix"

	for tool in "$prefix"/bin/*; do
		lacks "$(readelf -l "$tool")" INTERP
	done
	(($(wc -c <"$prefix/bin/cd-tap") < 1000000))
	run -0 env -i PATH=/nowhere "$prefix/bin/cd-apk" "$prefix/share/crewdeck/sample/notes.apk"
	same "$(field apk .package)" dev.crewdeck.notes

	# shellcheck disable=SC1091 # generated
	source "$prefix/share/bash-completion/completions/cd-net"
	_crewdeck cd-net fl cd-net
	same "${COMPREPLY[*]}" flaky
	_crewdeck cd-tap --cont cd-tap
	same "${COMPREPLY[*]}" --contains
	if command -v zsh; then zsh -n "$prefix/share/zsh/site-functions/_crewdeck"; fi
	if command -v fish; then
		has "$(fish -c "source $prefix/share/fish/vendor_conf.d/crewdeck.fish; complete -C 'cd-net fl'")" flaky
	fi
}

@test "from a clone that is then removed, and uninstalled without a trace" {
	git clone -q "file://$ROOT" "$PLACE/clone"
	env -u MAKEFLAGS make -s -C "$PLACE/clone" install DESTDIR="$PLACE" PREFIX=/opt
	rm -rf "$PLACE/clone"
	runs_the_main_job "$PLACE/opt"
	[ -s "$PLACE/opt/share/man/man7/crewdeck.7" ]

	echo mine >"$PLACE/opt/bin/another"
	env -u MAKEFLAGS make -s -C "$ROOT" uninstall DESTDIR="$PLACE" PREFIX=/opt
	same "$(find "$PLACE/opt" ! -type d)" "$PLACE/opt/bin/another"
}
