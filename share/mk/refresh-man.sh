#!/bin/sh
# Rewrite the SYNOPSIS and OPTIONS sections of tools' manual pages from their declarations.
set -eu

for page in "$@"; do
	declaration=$("$(basename "$page" .1)" --describe)
	section() {
		printf '%s\n' "$declaration" | jq -r --arg section "$1" -f "$(dirname "$0")/man.jq"
	}
	synopsis=$(section SYNOPSIS)
	options=$(section OPTIONS)
	SYNOPSIS=$synopsis OPTIONS=$options awk '
		/^\.Sh / { generated = $2 == "SYNOPSIS" || $2 == "OPTIONS" }
		!generated { print }
		generated && /^\.Sh / { print; print ENVIRON[$2] }
	' "$page" >"$page.new"
	mv "$page.new" "$page"
done
