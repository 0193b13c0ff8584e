#!/usr/bin/env bats
# Our adb client. `make test` runs this on the simulator, and `make test-adbd` on the real adbd.
# shellcheck disable=SC2016 # single quotes hold commands for the phone's shell

load lib/sim
load lib/adbd

setup_file() {
	if [ -n "${REAL_ADBD-}" ]; then
		adbd_start
	else
		sim_start
		sim_boot
	fi
}

teardown_file() {
	adbd_stop
	sim_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

transport() {
	"$CD_BUILD/t/transport" -s "$SERIAL" "$@"
}

@test "a shell keeps stdout, stderr and the status apart" {
	run -1 cd-shell -s "$SERIAL" 'echo out; echo err >&2; exit 7'
	same "$(field output '.stream + " " + .text' | sort | xargs)" "stderr err stdout out"
	same "$(field exit .status)" 7
	run -1 cd-shell -s "$SERIAL" 'kill -9 $$'
	same "$(field exit .status)" 137
}

@test "any argument arrives as one word, unchanged" {
	words=('a b' "it's" '"$(x)`y`\n;&|*' '' '~' '#' $'two\nlines' '한글' '{a,b}' 'x=~')
	run -0 cd-shell -s "$SERIAL" --raw sh -c 'for w; do print -rn -- "[$w]"; done' sh "${words[@]}"
	same "$output" "$(printf '[%s]' "${words[@]}")"
}

@test "megabytes go through a command's stdin and come back" {
	head -c 5000000 /dev/urandom >sent
	cd-shell -s "$SERIAL" --input --raw cat <sent >echoed
	cmp sent echoed
}

@test "a command that ends without reading its input still gives its status" {
	head -c 5000000 /dev/zero >sent
	run -1 cd-shell -s "$SERIAL" --input 'echo bye; exit 3' <sent
	same "$(field output .text) $(field exit .status)" "bye 3"
}

@test "a deadline hangs up on the command" {
	run -4 cd-shell -s "$SERIAL" --timeout 2 \
		'trap "touch /data/local/tmp/hung-up; exit" HUP; while :; do sleep 0.05; done'
	eventually on_phone ls /data/local/tmp/hung-up
}

@test "a batch gives each command's output and status" {
	run -0 transport batch 'echo one' 'print -n two >&2; exit 5' '' 'echo "it'\''s" # note'
	same "$(field result '[.status, .out]' | tr -d '\n')" '[0,"one\n"][5,"two"][0,""][0,"it'\''s\n"]'
}

@test "files of every size are pushed and pulled whole, in new folders too" {
	for size in 0 65536 65537 3000000; do
		head -c $size /dev/urandom >sent
		transport push sent /data/local/tmp/new/file
		transport pull /data/local/tmp/new/file pulled
		cmp sent pulled
	done
	phone_says 444 stat -c %a /data/local/tmp/new/file
}

@test "a transfer that the phone refuses says why, and leaves no file" {
	run -4 transport pull /data/local/tmp/missing pulled
	has "$output" "No such file or directory"
	[ ! -e pulled ]
	head -c 3000000 /dev/zero >sent
	run -4 transport push sent /system/bin/file
	has "$output" "Read-only file system"
}

@test "exec gives plain bytes, with stderr among them" {
	run -0 transport read 'exec:echo out; echo err >&2'
	same "$(field answer '.text | @json')" '"out\nerr\n"'
}

@test "an abstract socket is reached directly, and a missing one is refused" {
	run -4 transport ask localabstract:back 000chost:version
	same "$(field error .code)" connection_lost
	# The socket leads back to the adb server, which answers and hangs up.
	adb -s "$SERIAL" reverse localabstract:back "tcp:$ANDROID_ADB_SERVER_PORT"
	run -0 transport ask localabstract:back 000chost:version
	same "$(field answer .text)" OKAY00040029
}
