# cd-record, and cd-act against scripted models on loopback.
# shellcheck disable=SC2016 # ${...} is for the flow, not the shell

load lib/sim
load lib/flow

setup_file() {
	hurry
	export CD_ACT_PAUSE_MS=1 CD_ACT_WAIT_MS=20
	unset TYPESAFE_API_KEY TYPESAFE_URL OPENAI_API_KEY OPENAI_BASE_URL CD_ACT_MODEL
	sim_start
	sim_boot
	simctl "$SERIAL" app "$FIXTURES/flow/shop.xml"
	export ANDROID_SERIAL=$SERIAL
}

teardown_file() { sim_stop; }

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cd-launch --restart org.shop >/dev/null
}

teardown() {
	stop_serving
	cd-record cancel >/dev/null 2>&1 || true
}

# model ANSWER...: see model.py.
model() {
	stop_serving
	: >asked
	serve model.py "$PWD/asked" "$@"
}

act() { cd-act --api typesafe --url "$URL/v1/systemone" "$@"; }

@test "a recording names what was touched, and replays" {
	cd-record start buy --app org.shop --clear
	cd-type --into Name 'a ${b} "c"'
	cd-type --into Password hunter22
	cd-tap 'Sign in'
	cd-assert --id status --value 'Welcome a ${b} "c"'
	run -1 cd-assert Nowhere --wait 0
	cd-tap 'Price (USD) $5.00'
	cd-assert Paid
	cd-tap "$(cd-screen | jq -r 'select(.id == "news") | .bounds | "\(.[0] + 9),\(.[1] + 9)"')"
	cd-assert --id news --state checked
	cd-tap Catalogue
	cd-swipe up
	cd-find 'Item 25'
	cd-tap --ref "$(cd-screen | jq -s '(map(.text) | index("Item 25")) as $at | .[$at + 1].ref')"
	cd-assert --contains 'bought 25'
	cd-key back
	cd-assert --absent 'Item 25'
	lacks "$(cat "$CD_STATE_DIR"/*/*/recording.json)" hunter22
	run -0 cd-record save
	same "$(field recording .variables)" '["PASSWORD"]'
	diff "$FIXTURES/flow/recorded.yaml" .maestro/buy.yaml

	run -1 cd-flow .maestro/buy.yaml
	has "$(field failure .description)" 'PASSWORD is set'
	PASSWORD=hunter22 run -0 cd-flow .maestro/buy.yaml --secret PASSWORD
}

@test "swipes, keys, links and launches are recorded, and what cannot be is said" {
	cd-record start rest
	cd-tap --long Count
	cd-swipe 540 1170 540 585
	cd-swipe left --text Inert
	cd-key volume_up
	cd-key KEYCODE_F1
	cd-app org.shop open 'shop://a?b=c'
	cd-launch org.shop --restart -- --es who 1 --ei n 2
	run -0 cd-record save
	has "$(field recording '.notRecorded[0]')" 'key 131'
	diff "$FIXTURES/flow/gestures.yaml" .maestro/rest.yaml
	run -0 cd-flow .maestro/rest.yaml
}

@test "a flow is never overwritten unasked, and a recording is never lost" {
	run -1 cd-record save
	run -2 cd-record start ../out
	cd-record start one
	run -5 cd-record start two
	cd-tap Count
	mkdir .maestro
	echo mine >.maestro/one.yaml
	run -5 cd-record save
	same "$(cat .maestro/one.yaml)" mine
	cd-record save other
	has "$(cat .maestro/other.yaml)" 'tapOn: "Count"'
	run -5 cd-record start one
	cd-record start one --force
	cd-record cancel
	same "$(cat .maestro/one.yaml)" mine
}

@test "a goal reached over the TypeSafe protocol replays with no model, and leaks no secret" {
	patient
	model 'type "Tester" .*#user' 'secret PIN .*#pass' 'tap .*Sign in' ^done
	cd-record start goal
	TYPESAFE_API_KEY=key-4711 PIN=pin-0815 CD_TRACE=1 run -0 act 'Sign in' --text Tester --secret PIN
	same "$(field act '[.outcome, .steps, .goalMet]')" '["done",3,0.75]'
	has "$(field act .outline)" 'Welcome Tester'
	lacks "$output" key-4711
	lacks "$output$(cat asked)" pin-0815
	same "$(jq -sc '.[0] | [.path, .key, .body.state.goal, .body.questions.goal_met.type]' asked)" \
		'["/v1/systemone","Bearer key-4711","Sign in","noul"]'
	has "$(jq -r .argv asked)" curl
	lacks "$(jq -r .argv asked)" key-4711
	cd-assert 'Welcome Tester'
	cd-record save
	stop_serving
	run -0 cd-flow .maestro/goal.yaml -e PASSWORD=pin-0815
}

@test "an OpenAI-compatible server is asked with a schema, or without one if it must be" {
	patient
	model 'tap .*Count' 400 'tap .*Count' ^done
	OPENAI_BASE_URL=$URL/v1 run -0 cd-act 'Count to two' --model small
	has "$(field act .outline)" 'Taps: 2'
	same "$(jq -c '[.path, .key, .body.response_format.json_schema.schema.properties.choice.enum == .options]' asked | uniq)" \
		'["/v1/chat/completions",null,true]'$'\n''["/v1/chat/completions",null,false]'
}

@test "an answer that is not valid is never acted on, and a busy server is asked again" {
	inputs >/dev/null
	model unknown lopsided runner-up
	run -4 act Anything
	same "$(field error .code) $(wc -l <asked) $(inputs)" 'bad_answer 3 '
	model 429 503 ^done
	run -0 act Anything
	model 401
	TYPESAFE_API_KEY=key-4711 run -4 act Anything
	has "$output" 'answered 401'
	lacks "$output" key-4711
	same "$(wc -l <asked)" 1
}

@test "done, blocked, a crash and out of steps are told apart, and loops are broken" {
	model '^blocked@0.3' '^blocked||^wait' '^wait||^blocked'
	run -1 act Anything
	same "$(field act '[.outcome, .steps]')" '["blocked",1]'
	model 'tap .*Count'
	run -3 act Anything --max-steps 2
	same "$(field act '[.outcome, .steps]')" '["out_of_steps",2]'
	model 'tap .*Inert||^done'
	run -0 act Anything
	same "$(field act .steps)" 3
	model Inert Count Inert Count 'Inert||^done'
	run -0 act Anything
	same "$(field act .steps)" 4
	export CD_SETTLE_FIRST_MS=700
	model Catalogue '^scroll_up||^back' '^scroll_up||^back' Break
	run -1 act Anything
	same "$(field move .option | sed 's/_[0-9]*$//' | paste -sd, -)" click,scroll_up,back,click
	same "$(field act .outcome)" crashed
}

@test "with no model set up, or a key that would travel in the clear, nothing is sent" {
	model ^done
	# Were a request made to a default address after all, it would come here.
	export https_proxy=$URL no_proxy='' NO_PROXY=''
	run -2 cd-act Anything
	run -2 cd-act Anything --api typesafe
	run -2 cd-act Anything --url "$URL/v1"
	# The same server, by a name that does not say that it is on loopback.
	OPENAI_API_KEY=key run -5 cd-act Anything --url "${URL/127.0.0.1/127.1}/v1" --model small
	[ ! -s asked ]
}

@test "actions made over MCP are recorded, and the flow replays" {
	call() {
		jq -nc --arg name "$1" --argjson arguments "$2" \
			'{jsonrpc: "2.0", id: 1, method: "tools/call", params: {$name, $arguments}}' |
			cd-mcp --allow-destructive | jq -e '.result | .content and (.isError | not)'
	}
	call command_run '{"command":"record","arguments":{"verb":"start","name":"agent","app":"org.shop"}}'
	call type '{"text":"Tester","into":"Name"}'
	call tap '{"target":["Count"]}'
	call assert '{"target":"Taps: 1"}'
	call command_run '{"command":"record","arguments":{"verb":"save"}}'
	has "$(cat .maestro/agent.yaml)" 'inputText: "Tester"'
	has "$(cat .maestro/agent.yaml)" 'assertVisible: "Taps: 1"'
	cd-launch --restart org.shop
	run -0 cd-flow .maestro/agent.yaml
	cd-assert 'Taps: 1'
}
