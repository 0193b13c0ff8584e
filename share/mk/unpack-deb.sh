#!/bin/sh
# unpack-deb.sh PACKAGE DIR: put a Debian package's files under DIR without installing it, and
# leave DIR/unpacked as the sign that they are whole.
set -eu

command -v apt-get >/dev/null || {
	echo "This is not a Debian system: install the equivalent of $1 yourself." >&2
	exit 1
}

echo "GET $1"
rm -rf "$2"
mkdir -p "$2"
cd "$2"
apt-get -qq -o APT::Sandbox::User=root download "$1"
dpkg-deb -x ./*.deb .
rm ./*.deb
touch unpacked
