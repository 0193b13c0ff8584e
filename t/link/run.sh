#!/bin/sh
# run.sh DIR API=VERSION...: verify the APKs that were built under DIR, and check that all that
# they use of Android is in the android-all jar of each API level.
set -eu

dir=$1
shift
apps="helper notes identity"

for app in $apps; do
	dexdump -c "$dir/$app/classes.dex" >/dev/null
	apksigner verify "$(find build/share -name "$app.apk")"
done

status=0
for framework; do
	api=${framework%%=*}
	[ -f "$dir/api$api/android-all.jar" ] ||
		sh share/mk/from-maven.sh "org.robolectric:android-all:${framework#*=}" "$dir/api$api"
	# shellcheck disable=SC2046 # one folder for each app
	java -XX:TieredStopAtLevel=1 t/link/LinkCheck.java t/link/members.txt "$api" \
		"$dir/api$api/android-all.jar" $(for app in $apps; do echo "$dir/$app/classes"; done) || status=1
done
exit "$status"
