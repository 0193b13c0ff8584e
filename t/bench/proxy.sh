#!/bin/bash
# cd-proxy with its log on, against nginx, a Node proxy and mitmdump, all in front of one nginx.
# shellcheck source=lib.sh
. t/bench/lib.sh
unset http_proxy HTTP_PROXY ALL_PROXY all_proxy
export CD_STATE_DIR=$SCRATCH/state

started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$SCRATCH"' EXIT

start() {
	: >"$SCRATCH/$1.out"
	"${@:2}" >"$SCRATCH/$1.out" 2>&1 &
	started+=($!)
}

free_port() {
	python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# printed_port NAME PATTERN
printed_port() {
	for _ in {1..300}; do
		sed -n "s/$2/\1/p" "$SCRATCH/$1.out" | grep -m 1 . && return
		sleep 0.05
	done
	cat "$SCRATCH/$1.out" >&2
	return 1
}

# start_nginx NAME HTTP-BLOCK
start_nginx() {
	local kind paths=
	for kind in client_body proxy fastcgi uwsgi scgi; do paths+="${kind}_temp_path $SCRATCH/temp;"; done
	echo "daemon off; master_process off; pid $SCRATCH/$1.pid; events {}
		http { $paths keepalive_requests 10000000; $2 }" >"$SCRATCH/$1.conf"
	start "$1" build/nginx/usr/sbin/nginx -e stderr -c "$SCRATCH/$1.conf"
}

# rate NAME CONNECTIONS: requests in one second, which must all succeed.
rate() {
	wrk -t 1 -c "$2" -d 1s "http://127.0.0.1:${port[$1]}/" |
		awk '/Non-2xx|Socket errors/ { print > "/dev/stderr"; exit 1 } /^Requests.sec/ { print $2 }'
}

declare -A port one
port[direct]=$(free_port) port[nginx]=$(free_port) port[mitmdump]=$(free_port)
upstream=http://127.0.0.1:${port[direct]}
start_nginx direct "access_log off; server { listen 127.0.0.1:${port[direct]};
	default_type application/json; return 200 '{\"id\":7,\"version\":12}\n'; }"
start_nginx nginx "access_log $SCRATCH/access.log;
	upstream up { server 127.0.0.1:${port[direct]}; keepalive 32; keepalive_requests 10000000; }
	server { listen 127.0.0.1:${port[nginx]};
	location / { proxy_pass http://up; proxy_http_version 1.1; proxy_set_header Connection ''; } }"
start cd-proxy cd-proxy --target "$upstream" --port 0 --clients 1 --quiet --log "$SCRATCH/log.jsonl"
start node node t/fixtures/proxy/node-proxy.cjs "${port[direct]}" "$SCRATCH/node.jsonl"
start mitmdump mitmdump -q --mode "reverse:$upstream" --listen-host 127.0.0.1 -p "${port[mitmdump]}" \
	--set "confdir=$SCRATCH/mitm" -w "$SCRATCH/flows"
port[cd-proxy]=$(printed_port cd-proxy '.*"port":\([0-9]*\).*')
port[node]=$(printed_port node '^\([0-9]*\)$')

proxies=(cd-proxy nginx node mitmdump)
for name in "${proxies[@]}"; do
	curl -qfs --retry 20 --retry-delay 1 --retry-connrefused -o /dev/null "http://127.0.0.1:${port[$name]}/"
done
rate node 16 >/dev/null # warms its compiler up
for _ in 1 2 3; do
	for name in "${proxies[@]}"; do rate "$name" 1 >>"$SCRATCH/$name.rates"; done
done
for name in "${proxies[@]}"; do
	one[$name]=$(sort -n "$SCRATCH/$name.rates" | sed -n 2p)
	figure "$name, 1 connection" "${one[$name]}" req/s
done
for name in "${proxies[@]}"; do figure "$name, 16 connections" "$(rate "$name" 16)" req/s; done
target "against Node, 1 connection" "$(ratio "${one[cd-proxy]}" "${one[node]}")" x '>=' 2
target "against mitmdump, 1 connection" "$(ratio "${one[cd-proxy]}" "${one[mitmdump]}")" x '>=' 15
target "against nginx, 1 connection" "$(ratio "${one[cd-proxy]}" "${one[nginx]}")" x '>=' 0.8

start origin python3 t/fixtures/proxy/origin.py
start large cd-proxy --target "http://127.0.0.1:$(printed_port origin '^\([0-9]*\)$')" --port 0 --clients 1
large=http://127.0.0.1:$(printed_port large '.*"port":\([0-9]*\).*')
[ "$(head -c 1G /dev/zero | curl -qfsS -T - "$large/up" | jq .size)" = $((1 << 30)) ]
[ "$(curl -qfsS -o /dev/null -w '%{size_download}' "$large/zeros?1024")" = $((1 << 30)) ]
target "peak memory, with 1 GB up and 1 GB down" \
	"$(awk '/VmHWM/ { print $2 / 1024 }' "/proc/${started[-1]}/status")" MB '<=' 16
