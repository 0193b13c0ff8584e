#!/usr/bin/env bats
# The `sh` blocks of the skills and guides, run in order on the simulator with the sample as the app.

load lib/sim

setup_file() {
	sim_start
}

teardown_file() {
	sim_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$SHARE"/sample/. .
	cp notes.apk app.apk
}

teardown() {
	cd-down >/dev/null
}

examples() {
	awk '/^```/ { inside = $0 == "```sh"; next } inside' "$ROOT/$1" >examples.sh
	[ -s examples.sh ]
	bash -e -o pipefail -x examples.sh </dev/null 3>&-
}

@test "skill: the loop" { examples share/skills/android-loop/SKILL.md; }
@test "skill: triage" { examples share/skills/android-triage/SKILL.md; }
@test "skill: screens" { examples share/skills/android-screens/SKILL.md; }
@test "skill: permissions and intents" { examples share/skills/android-permissions/SKILL.md; }
@test "skill: APKs" { examples share/skills/android-apk/SKILL.md; }
@test "skill: performance" { examples share/skills/android-performance/SKILL.md; }
@test "skill: offline and concurrency" { examples share/skills/offline-concurrency/SKILL.md; }
