#!/bin/bash
# cd-judge against Node and DuckDB, finding 1,000 duplicates in a log of a million lines.
# shellcheck source=lib.sh
. t/bench/lib.sh

fixtures=t/fixtures/judge
log=$SCRATCH/log.jsonl
echo '{"rules": [{"rule": "dupSuccess()"}]}' >"$SCRATCH/rules.json"
awk -v lines=1000000 -f $fixtures/big-log.awk >"$log"
judge=(cd-judge --rules "$SCRATCH/rules.json" --log "$log")

# measure RUNS COMMAND...: sets SECS and MB to the median run's. It must find the 1,000.
measure() {
	local run
	for ((run = 0; run < $1; run++)); do
		/usr/bin/time -q -f '%e %M' -o "$SCRATCH/time" "${@:2}" >"$SCRATCH/found" || true
		tail -n 1 "$SCRATCH/found" | grep -Eq '^1000$|"violations":1000,' ||
			{ echo "$2 did not find the 1,000 duplicates" >&2 && exit 1; }
		cat "$SCRATCH/time"
	done >"$SCRATCH/times"
	read -r SECS MB < <(sort -n "$SCRATCH/times" | awk -v middle=$((($1 + 1) / 2)) 'NR == middle { print $1, $2 / 1024 }')
}

measure 3 "${judge[@]}"
ours=$SECS our_mb=$MB
figure "cd-judge, 1M lines" "$ours" s
figure "cd-judge, peak memory" "$our_mb" MB
measure 1 cd-judge --log "$log"
figure "cd-judge, by all the default rules" "$SECS" s

measure 3 node $fixtures/duplicates.cjs "$log"
figure "Node" "$SECS" s
figure "Node, peak memory" "$MB" MB
target "cd-judge is faster than Node by" "$(ratio "$SECS" "$ours")" x '>=' 2
target "cd-judge's memory, as a share of Node's" "$(ratio "$our_mb" "$MB")" '' '<=' 0.5

for threads in 1 2; do
	PYTHONPATH=build/pip/duckdb measure 1 python3 -c "import duckdb
duckdb.sql('set threads = $threads')
print(len(duckdb.sql('''select key from read_ndjson('$log', columns = {key: 'VARCHAR', status: 'INT', resHash: 'VARCHAR'})
  where status // 100 = 2 group by key having min(resHash) <> max(resHash)''').fetchall()))"
	figure "DuckDB from Python, $threads thread(s)" "$SECS" s
	figure "DuckDB, peak memory" "$MB" MB
done

awk -v lines=10000000 -f $fixtures/big-log.awk >"$log"
measure 1 "${judge[@]}"
figure "cd-judge, 10M lines, peak memory" "$MB" MB
target "10M lines cost more than 1M by" "$(ratio "$SECS" "$ours")" x '<=' 12
