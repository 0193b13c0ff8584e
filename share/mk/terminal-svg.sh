#!/bin/sh
# Draw the demo's output, read from stdin, as the picture in the README: without progress lines,
# with one violation of each rule, and with long lines cut.
#   make demo 2>/dev/null | sh share/mk/terminal-svg.sh >share/doc/demo.svg
set -eu

awk '
	/^These phones/ { started = 1 }
	!started || /^cd-[a-z]+: |^  / { next }
	/^VIOLATION/ && seen[$3]++ { next }
	/^\$ / { split("", seen) }
	{
		colour = /^(VIOLATION|FAIL)/ ? "#ff7b72" : /^OK/ ? "#7ee787" : /^\$ / ? "#79c0ff" : "#e6edf3"
		line = length($0) > 112 ? substr($0, 1, 109) "..." : $0
		gsub(/&/, "\\&amp;", line)
		gsub(/</, "\\&lt;", line)
		body = body sprintf("<text x=\"14\" y=\"%d\" fill=\"%s\">%s</text>\n", 24 + 17 * count++, colour, line)
	}
	END {
		printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"850\" height=\"%d\"", 22 + 17 * count
		print " font-family=\"Menlo,Consolas,monospace\" font-size=\"12\">"
		printf "<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#0d1117\"/>\n%s</svg>\n", body
	}'
