#!/bin/bash
# Every tool through the CLI, a pipeline and MCP; then how each grows with a tenfold input.
# shellcheck source=lib.sh disable=SC2119,SC2317 # the makers of inputs are called by name
. t/bench/lib.sh
on_simulator

root=$PWD status=0 started=()
trap 'kill "${started[@]}" 2>/dev/null || true; rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"
export CD_LAYOUT_WATCH_MS=0
unset TYPESAFE_API_KEY http_proxy HTTP_PROXY ALL_PROXY all_proxy

# serve VARIABLE COMMAND...: start a server whose first line has its port, and export its URL.
serve() {
	local line
	mkfifo "$1.port"
	"${@:2}" 1<>"$1.port" 2>/dev/null &
	started+=($!)
	read -r -t 30 line <>"$1.port"
	export "$1=http://127.0.0.1:$(jq '.port? // .' <<<"$line")"
}

# repeat COUNT TEXT [SEPARATOR]: so many lines of TEXT, each with its number in place of @.
repeat() {
	TEXT=$2 awk -v count="$1" -v separator="${3-}" 'BEGIN {
		parts = split(ENVIRON["TEXT"], part, "@")
		for (i = 1; i <= count; i++) {
			line = part[1]
			for (p = 2; p <= parts; p++) line = line i part[p]
			print line (i < count ? separator : "")
		}
	}'
}

# Each of these prints an input of $1 items.
flow() { printf 'appId: org.bench\n---\n' && repeat "$1" '- tapOn: {id: "row@", index: 1}'; }
steps() { printf 'appId: org.bench\n---\n' && repeat "$1" "- evalScript: \${output.v@ = @}"; }
scenario() {
	echo '{"name": "big", "app": {"package": "org.bench"}, "server": {"target": "'"$SERVER"'"}, "actions": [' &&
		repeat "$1" '{"shell": "echo @"}' , && echo ']}'
}
traffic() { repeat "$1" '{"t":"2027-01-05T10:00:00.000Z","device":"a","method":"POST","path":"/notes/@","key":"k@","bodyHash":"@","status":200,"ms":1}'; }
duplicates() { traffic "$1" | awk '{ print; sub(/}$/, ",\"resHash\":\"other\"}"); print }' | sed 's/"ms":1}/"ms":1,"resHash":"one"}/'; }
findings() { duplicates "$1" >twice.jsonl && sed 's/^{/{"type":"request",/' twice.jsonl && { cd-judge --log twice.jsonl || [ $? = 1 ]; }; }
rows() { echo '{"uploads": [' && repeat "$1" '{"key": "k@"}' , && echo ']}'; }
records() { repeat "$1" '{"type":"flow","serial":"emulator-5554","name":"flow @","status":"passed","ms":5}' && echo '{"type":"done","serial":"emulator-5554","status":0}'; }
logcat() { repeat "$1" '03-04 10:00:01.000   200   300 I Tag@: line @ of the log'; }
vitals() { repeat "$1" '  Native Heap     @     8000' && cat "$root/t/fixtures/device/vitals.txt"; }
text() { repeat "$1" 'word@' | tr '\n' ' '; }
profiles() { echo '{"profiles": [' && repeat "$1" '{"name":"p@","width":800,"height":800,"density":200}' , && echo ']}'; }
faults() { echo '{"faults": [' && repeat "$1" '{"id":"f@","method":"POST","path":"/never/@","do":"cut"}' , && echo ']}'; }
crashes() {
	repeat "$1" '03-04 10:00:01.000 @ @ E AndroidRuntime: FATAL EXCEPTION: main
03-04 10:00:01.000 @ @ E AndroidRuntime: Process: org.app@, PID: @
03-04 10:00:01.000 @ @ E AndroidRuntime: java.lang.IllegalStateException: number @'
}
har() {
	echo '{"log": {"entries": ['
	repeat "$1" '{"startedDateTime":"2027-01-05T10:00:00.000Z","time":4,"request":{"method":"POST","url":"https://api.example/o/@","headers":[{"name":"Idempotency-Key","value":"k@"}]},"response":{"status":201,"headers":[],"content":{"text":"@"}}}' ,
	echo ']}}'
}
dump() {
	echo '<hierarchy rotation="0"><node package="org.bench" bounds="[0,0][1080,2400]">'
	repeat "$1" '<node class="android.widget.Button" text="Row @" clickable="true" bounds="[0,100][1080,200]"/>'
	echo '</node></hierarchy>'
}
apk() {
	{
		echo '<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.big">'
		repeat "$1" '<uses-permission android:name="org.big.P@"/>'
		echo '<application>'
		repeat "$1" '<activity android:name=".A@" android:exported="true"/>'
		echo '</application></manifest>'
	} >manifest.xml
	aapt2 link -I /usr/share/android-framework-res/framework-res.apk --manifest manifest.xml -o big.apk && cat big.apk
}

# grows LABEL MAKER COUNT COMMAND [STATUS]: COMMAND's processor time, which leaves out the
# simulator's, with COUNT items and ten times as many. They are in the file {}, or counted by {n}.
grows() {
	local count command times=()
	for count in "$3" $(($3 * 10)); do
		"$2" "$count" >"input.${EXTENSION:-json}"
		command=${4//'{}'/input.${EXTENSION:-json}}
		hyperfine -N -i --style none --runs 3 --export-json cpu.json "${command//'{n}'/$count}" 2>/dev/null
		if ! jq -e "all(.results[0].exit_codes[]; . == ${5:-0})" cpu.json >/dev/null; then
			echo "$1: wrong exit status with $count items" >&2
			status=1
			return
		fi
		times+=("$(jq '.results[0] | (.user + .system) * 1000' cpu.json)")
	done
	target "$(printf '%s, %d: %.0f ms, then %.0f' "$1" "$3" "${times[@]}")" \
		"$(ratio "${times[1]}" "${times[0]}")" times '<=' 12
}

mkdir -p project site
echo '#!/bin/sh' >project/gradlew
cat >site/repository2-3.xml <<-EOF
	<repository><license id="terms">Terms</license><channel id="channel-0">stable</channel>
	<remotePackage path="platform-tools"><revision><major>36</major></revision><uses-license ref="terms"/>
	<channelRef ref="channel-0"/><archives><archive><complete><size>1</size><url>tools.zip</url>
	<checksum type="sha1">$(printf '%040d' 0)</checksum></complete></archive></archives></remotePackage></repository>
EOF
cat >app.xml <<-EOF
	<app format="1" package="org.bench"><screen name="start">
	<EditText id="field" hint="Field"/><Button text="Add" on-tap="log added"/>
	</screen></app>
EOF
serve SERVER cd-sample-server --port 0
serve MODEL python3 "$root/t/fixtures/flow/model.py" asked ^done
serve REPOSITORY "$CD_BUILD/t/file-server" site
printf 'appId: org.bench\n---\n- assertVisible: Add\n' >look.yaml
jq -n --arg server "$SERVER" '{name: "one", app: {package: "dev.crewdeck.notes"}, server: {target: $server}, repeat: 1, delayMs: [0, 0],
	actions: [{intent: {component: "dev.crewdeck.notes/.android.NotesActivity", extras: {do: "photo"}}}],
	drain: {waitText: "All synced"}}' >scenario.json
echo '{"rules": [{"table": "uploads", "rule": "unique(key)"}]}' >rules.json
traffic 100 >traffic.jsonl
cd-judge --log traffic.jsonl >verdict.jsonl
serial=$(cd-up --profile fold5-main 2>/dev/null | cd-install -s - "$CD_BUILD/share/crewdeck/sample/notes.apk" |
	jq -r 'select(.type == "done").serial')
simctl "$serial" app app.xml
cd-launch org.bench >/dev/null

node "$root/t/mcp/timings.cjs" "$CD_BUILD/bin" "$serial" || status=1

# Typed text and profiles end near their limits, so start-up is most of those two figures.
echo "  processor time with so many items, then with ten times as many"
cd-launch org.bench >/dev/null
EXTENSION=yaml grows 'cd-flow --check, steps' flow 5000 'cd-flow --check {}'
EXTENSION=yaml grows 'cd-flow, script steps' steps 1000 'cd-flow {}'
grows 'cd-run --dry-run, actions' scenario 3000 'cd-run --dry-run {}'
grows 'cd-judge, log lines' traffic 20000 'cd-judge --log {}'
EXTENSION=har grows 'cd-judge, HAR entries' har 5000 'cd-judge --log {}'
grows 'cd-judge, exported rows' rows 30000 'cd-judge --rules rules.json --source {}'
grows 'cd-judge, duplicated writes' duplicates 5000 'cd-judge --log {}' 1
grows 'cd-report, violations' findings 3000 'cd-report {}' 1
grows 'cd-report, flows' records 5000 'cd-report {}'
grows 'cd-logs, lines' logcat 50000 'cd-logs --from {}'
grows 'cd-triage, crashes' crashes 5000 'cd-triage --from {}'
grows 'cd-perf, lines' vitals 100000 'cd-perf --from {}'
grows 'cd-screen, nodes' dump 3000 'cd-screen --from {}'
grows 'cd-type, words' text 1000 'sh -c "cd-type --into field --clear --stdin --no-screen <{}"'
grows 'cd-shell, lines of output' true 50000 'cd-shell seq {n}'
grows 'cd-apk, activities' apk 2000 'cd-apk {}'
grows 'cd-layout, profiles' profiles 100 'cd-layout org.bench --profiles-file {} --profiles p1 --fonts 1'
grows 'cd-hammer, faults' faults 2000 "cd-hammer --url $SERVER --jitter 0 --faults {}"
grows 'cd-hammer, rounds' true 20 "cd-hammer --url $SERVER --jitter 0 --repeat {n}"
exit "$status"
