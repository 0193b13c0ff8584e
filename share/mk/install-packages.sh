#!/bin/sh
# Install those of the named Debian packages that are missing, saying which first.
set -eu

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
	echo "This is not a Debian system, so nothing is installed for you." >&2
	echo "The build needs the equivalents of these Debian packages: $*" >&2
	exit 0
fi

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
missing=$(printf '%s\n' "$@" | grep -vxF "$installed" | tr '\n' ' ')
[ -n "$missing" ] || exit 0

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing missing packages: $missing" >&2
as_root apt-get -qq update || echo "Some package lists could not be refreshed." >&2
# shellcheck disable=SC2086 # a list of package names
as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
	install -y --no-install-recommends $missing >/dev/null
