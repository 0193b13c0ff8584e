# A recorded flow on other screens, and in Maestro's own parser. t/record-act.bats shows that
# recorded.yaml and gestures.yaml are what cd-record writes.
load ../lib/sim
load ../lib/flow

setup() { cd "$BATS_TEST_TMPDIR" || return; }

teardown() { sim_stop; }

maestro_refuses() {
	local jars=$BATS_FILE_TMPDIR/jars parser=$FIXTURES/flow/maestro-parser
	[ -d "$jars" ] || {
		cp "$parser/pom.xml" .
		mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies -DoutputDirectory="$jars" >&2
	}
	java -XX:TieredStopAtLevel=1 -cp "$jars/*" "$parser/Refused.java" "$@"
}

@test "a recording replays on a Fold and on a Flip's cover at font 1.3" {
	sim_start
	cd-up --api 34 --profiles fold5-main,flip6-cover --count 2 >fleet
	for serial in $(jq -r 'select(.type == "device") | .serial' fleet); do
		simctl "$serial" app "$FIXTURES/flow/shop.xml"
		cd-env -s "$serial" font 1.3
	done
	PASSWORD=hunter22 run -0 cd-flow -s - "$FIXTURES/flow/recorded.yaml" --secret PASSWORD <fleet
	same "$(field flow .status | paste -sd, -)" passed,passed
}

@test "a flow folds, turns and slows a phone, and hides its keyboard" {
	sim_start
	SERIAL=$(cd-up --api 34 --profiles fold5-main | jq -r 'select(.type == "device") | .serial')
	simctl "$SERIAL" app "$FIXTURES/flow/shop.xml"
	simctl "$SERIAL" system-ui on
	write_flow <<-'EOF'
		- launchApp
		- hideKeyboard
		- tapOn: Name
		- inputRandomNumber: {length: 5}
		- hideKeyboard
		- assertVisible: '\d{5}'
		- fold: closed
		- setOrientation: landscapeLeft
		- net: {state: slow, delayMs: 120}
		- env: {locale: ko-KR}
		- assertVisible: {id: status}
	EOF
	run -0 cd-flow flow.yaml
	same "$(inputs | grep -o 'key 4\b' | wc -l)" 1
	run -0 cd-net show
	same "$(field net .shape.delayMs)" 120
	run -0 cd-screen
	same "$(field screen '[.rotation, .width > 2 * .height]')" '[1,true]'
}

@test "Maestro's parser accepts what is recorded" {
	write_flow bad.yaml <<<'- tapOn: {txet: Send}'
	same "$(maestro_refuses "$FIXTURES"/flow/{recorded,gestures}.yaml bad.yaml)" bad.yaml
}

@test "Maestro's parser and --check agree on each file of the corpus, and on damaged copies" {
	local file
	needs_corpus
	stand_in_corpus "$PWD/corpus"
	for file in corpus/maestro/maestro-test/src/test/resources/0[0-4]*.yaml; do
		sed '$s/[a-z]/Z/' "$file" >"${file%.yaml}-misspelt.yaml"
		sed '$s/^  *//' "$file" >"${file%.yaml}-outdented.yaml"
	done
	mapfile -t flows < <(grep -rl --include='*.y*ml' -e '^---' corpus | sort)
	maestro_refuses "${flows[@]}" >theirs
	run cd-flow --check "${flows[@]}"
	field problem .file | sort -u >ours
	(($(wc -l <ours) > 20))
	diff ours theirs
}
