#!/bin/sh
# stage.sh BIN DIR: lay out under DIR all that is installed, with the programs from BIN.
set -eu

bin=$1 dir=$2
share=$dir/share
rm -rf "$dir"
mkdir -p "$dir/bin" "$share/doc/crewdeck" "$share/bash-completion/completions" \
	"$share/zsh/site-functions" "$share/fish/vendor_conf.d"

cp "$bin"/cd-* "$dir/bin"
strip "$dir"/bin/*
cp -R build/share/crewdeck "$share"
cp -R share/skills "$share/crewdeck"
cp -R README.md CHANGELOG.md LICENSE AGENTS.md share/doc/. "$share/doc/crewdeck"
for page in man/*; do
	mkdir -p "$share/man/man${page##*.}"
	cp "$page" "$share/man/man${page##*.}"
done

declarations=$(for tool in "$dir"/bin/*; do "$tool" --describe; done)
completions() {
	printf '%s\n' "$declarations" | jq -rs --arg shell "$1" -f share/mk/completions.jq
}
completions zsh >"$share/zsh/site-functions/_crewdeck"
completions fish >"$share/fish/vendor_conf.d/crewdeck.fish"
completions bash >"$share/bash-completion/completions/crewdeck"
# bash-completion loads the file that has the command's name.
for tool in "$dir"/bin/*; do
	ln -s crewdeck "$share/bash-completion/completions/${tool##*/}"
done

chmod -R u+w,go-w,a+rX "$dir"
# What `make uninstall` removes.
files=$(cd "$dir" && find . ! -type d | sort)
printf '%s\n' "$files" ./share/crewdeck/installed-files >"$share/crewdeck/installed-files"
chmod 644 "$share/crewdeck/installed-files"
