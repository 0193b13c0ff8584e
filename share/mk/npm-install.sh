#!/bin/sh
# npm-install.sh DIR PACKAGE...: install into DIR without running their scripts; touch DIR/installed.
set -eu

dir=$1
shift
echo "NPM $*"
mkdir -p "$dir"
npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --no-update-notifier \
	--no-package-lock --loglevel error "$@" >/dev/null
touch "$dir/installed"
