#!/usr/bin/env bats
# The JSON wrapper.

load lib/common

parse() {
	printf "%s" "$1" >"$BATS_TEST_TMPDIR/f"
	"$CD_BUILD/t/json" "${@:2}" "$BATS_TEST_TMPDIR/f" | cut -d' ' -f2-
}

repeat() {
	head -c "$2" /dev/zero | tr '\0' "$1"
}

@test "every valid document of JSONTestSuite is accepted and every invalid one refused" {
	needs_corpus
	mapfile -t files < <(find "$CORPUS/json" -name '[yn]_*')
	run -0 "$CD_BUILD/t/json" "${files[@]}"
	same "$(grep -acE '^(y_[^ ]* ok|n_[^ ]* refused) ' <<<"$output")" "${#files[@]}"
	((${#files[@]} > 250))
}

@test "what jsmn alone would accept is refused" {
	for text in '[1 2]' '[1,]' '[,,1]' '{"a":1,}' '{"a"}' '{"a":}' '{"a" "b"}' '{"a"::1}' \
		'{"a":"x" "b":2}' '["a":1]' '[tru]' '[nonsense]' '[01]' '[1.2.3]' '[-]' '[1e]' '{}{}' '1 2' \
		$'["a\tb"]' $'["\xff"]' $'["\xed\xa0\x80"]' $'["\xc0\xaf"]' '[1}' '{"a":1]' '' '{[]:1}' '[[]' ']'; do
		has "$(parse "$text")" refused
	done
}

@test "a lone value is a document, and numbers keep their spelling" {
	same "$(parse 1)" "ok 1"
	same "$(parse ' null ')" "ok null"
	same "$(parse '[ 9007199254740993 , 1.50, "a \" b" ]')" 'ok [9007199254740993,1.50,"a \" b"]'
}

@test "escapes are decoded, in names too" {
	same "$(parse '{"\u00e9\n":["\ud83d\ude00\/","\ud800x","\u0000"]}' --decode)" 'ok {"é\n":["😀/","�x","\u0000"]}'
}

@test "an error gives its place and cause" {
	same "$(parse '{"a":1 "b":2}')" "refused 7 expected ',' or a closing bracket"
	same "$(parse '{"a":"b')" "refused 5 a string with a bad escape or no closing quote"
}

@test "depth is bounded, wherever in the text the nest begins" {
	has "$(parse "$(repeat '[' 256)$(repeat ']' 256)")" ok
	same "$(parse "$(repeat '[' 257)$(repeat ']' 257)")" "refused 256 nested more than 256 levels deep"
	has "$(parse "[$(seq -s, 100000),$(repeat '[' 900000)$(repeat ']' 900001)")" "nested more than"
}

@test "a large document comes back as jq reads it" {
	jq -n '[range(5000) | {n: ., "k\(.)\t": ["é\"\(.)", {}, [[]], null, -1.5]}]' >"$BATS_TEST_TMPDIR/big"
	run -0 "$CD_BUILD/t/json" --decode "$BATS_TEST_TMPDIR/big"
	[ "${output#big ok }" = "$(jq -c . "$BATS_TEST_TMPDIR/big")" ]
}
