# The planted bugs of the sample server and app, each as the --var that plants it.
# shellcheck shell=bash disable=SC2034 # the files that load this use these

ZOO_SCENARIO=${BASH_SOURCE[0]%/*}/../../share/sample/zoo.json

# Whether these show depends on the order of requests alone.
ZOO_ORDERED=(
	server-bug=ignored-key server-bug=no-version-check server-bug=last-key-only
	app-bug=new-key app-bug=volatile-outbox app-bug=no-retry-503 app-bug=two-tries
	app-bug=reorder app-bug=fold-resubmit
	server-bug=version-first server-bug=replay-writes app-bug=key-counter app-bug=merge-tried
)
# These are decided by timing inside the server.
ZOO_RACES=(server-bug=key-race server-bug=version-race server-bug=db-rewrite server-bug=early-ack)
# Four bugs were written after cd-hunt, without reading it; t/soak/planted.bats shows that they are
# real. It first found only key-counter. Rules were added for version-first, replay-writes and
# merge-tried, and a fault for the last, so finding those is no blind result.
ZOO=("${ZOO_ORDERED[@]}" "${ZOO_RACES[@]}")
