#!/bin/sh
# get-debian.sh binary|source PACKAGE DIR: unpack a Debian package's files, or its patched source,
# as DIR, and leave DIR/unpacked as the sign that it is whole. Nothing is installed, and root is
# not needed. Sources, and packages that this release lacks, come from the machine's own mirror
# through a private source list. The kind "backports" takes a list of binary packages from there.
set -eu

kind=$1 package=$2
command -v apt-get >/dev/null || {
	echo "This is not a Debian system: install the equivalent of $package yourself." >&2
	exit 1
}
echo "GET $package"
rm -rf "$3"
mkdir -p "$(dirname "$3")"
dir=$(cd "$(dirname "$3")" && pwd)/$(basename "$3")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

quiet_apt() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" "$@"
}

private_apt() {
	quiet_apt -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" -o Acquire::Languages=none \
		-o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false "$@"
}

# use_mirrors deb|deb-src own|later|backports: list the machine's own suites, or those others.
use_mirrors() {
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format '$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT) $(LABEL)' |
		awk -v type="$1" -v which="$2" '
			which == "own" && ($1 == "Debian" || $1 == "Ubuntu") { print type, $2, $3, $4 }
			which == "backports" && $5 == "Debian" { print type, $2, $3 "-backports main"; exit }
			which == "later" && $5 == "Debian" { print type, $2, "trixie main"; exit }
			which == "later" && $5 == "Ubuntu" { print type, $2, "noble universe"; exit }' |
		sort -u >sources.list
	[ -s sources.list ] || {
		echo "Found no apt mirror to take $package from: run apt-get update." >&2
		exit 1
	}
	mkdir -p lists/partial
	private_apt update
}

if [ "$kind" = binary ]; then
	quiet_apt download "$package" 2>/dev/null ||
		{ use_mirrors deb later && private_apt download "$package"; }
	dpkg-deb -x ./*.deb "$dir"
elif [ "$kind" = backports ]; then
	use_mirrors deb backports
	# shellcheck disable=SC2086 # a list of names
	private_apt download $package
	for file in ./*.deb; do dpkg-deb -x "$file" "$dir"; done
else
	use_mirrors deb-src own
	private_apt source --download-only "$package" >/dev/null 2>&1 ||
		{ use_mirrors deb-src later && private_apt source --download-only "$package"; }
	dpkg-source -q --no-check -x ./*.dsc "$dir" >/dev/null
fi
touch "$dir/unpacked"
