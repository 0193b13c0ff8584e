#!/usr/bin/env bash
# cd-mcp beside mobile-mcp and agent-device, on one simulated phone.
# shellcheck disable=SC2154,SC2119 # the figures are set by eval; the simulator needs no options
source "${0%/*}/lib.sh"
on_simulator

serial=$(cd-up 2>/dev/null | cd-install -s - build/share/crewdeck/sample/notes.apk | jq -r 'select(.type == "done").serial')
screens=../shared/corpus/screens
[ -d "$screens" ] || screens=

# One `uiautomator dump` a call is mobile-mcp's quickest path on a phone that answers at once.
figures=$(MOBILEMCP_LEGACY_ROBOT=1 NODE_PATH=$PWD/build/npm/mcp-client/node_modules node t/mcp/bench.cjs "$serial" "$screens")
eval "$figures"
least() { printf '%s\n' "$@" | sort -g | head -n 1; }

figure "start to tools/list: cd-mcp" "$ours_list_ms" ms
figure "start to tools/list: mobile-mcp" "$mobile_list_ms" ms
figure "start to tools/list: agent-device" "$agent_list_ms" ms
target "start to tools/list, against the quicker peer" "$(ratio "$(least "$mobile_list_ms" "$agent_list_ms")" "$ours_list_ms")" x '>=' 10
figure "memory: cd-mcp" "$ours_list_mb" MB
target "memory, against the smaller peer" "$(ratio "$(least "$mobile_list_mb" "$agent_list_mb")" "$ours_list_mb")" x '>=' 10
figure "tools/list: mobile-mcp" "$mobile_list_tokens" tokens
target "tools/list: cd-mcp" "$ours_list_tokens" tokens '<=' 2500
figure "screen read over MCP (simulated): cd-mcp" "$ours_screen_ms" ms
figure "screen read over MCP (simulated): mobile-mcp" "$mobile_screen_ms" ms
target "screen read over MCP, against mobile-mcp" "$(ratio "$mobile_screen_ms" "$ours_screen_ms")" x '>=' 2
target "add a note and confirm it, calls and replies" "$task_tokens" tokens '<=' 900
if [ -n "$screens" ]; then
	figure "$screen_count recorded screens: cd-mcp" "$ours_screen_tokens" tokens
	target "recorded screens, share of mobile-mcp's tokens" "$(ratio "$ours_screen_tokens" "$mobile_screen_tokens")" '' '<=' 0.5
fi
