#!/bin/sh
# run.sh DIR API=VERSION...: verify the APKs that were built under DIR, check that all that they use
# of Android is in the android-all jar of each API level, and run the helper on each jar.
set -eu

dir=$1
shift
apps="$dir/helper $dir/notes $dir/identity $dir/filler"
QUICK=-XX:TieredStopAtLevel=1

# need GROUP:ARTIFACT:VERSION FOLDER
need() {
	[ -f "$2/$(echo "$1" | cut -d: -f2).jar" ] || sh share/mk/from-maven.sh "$1" "$2"
}

for app in $apps; do
	dexdump -c "$app/classes.dex" >/dev/null
done
for apk in helper sample/notes identity; do
	apksigner verify "build/share/crewdeck/$apk.apk"
done

for framework; do
	need "org.robolectric:android-all:${framework#*=}" "$dir/api${framework%%=*}"
done
need org.ow2.asm:asm:9.7.1 "$dir/asm"
need org.ow2.asm:asm-commons:9.7.1 "$dir/asm"
checks="$dir/link:$dir/asm/*"
javac -J$QUICK -encoding UTF-8 -nowarn -XDsuppressNotes -proc:none -d "$dir/link" \
	-cp "$checks:$dir/helper/classes:$dir/api34/android-all.jar" t/link/*.java t/link/jvm/*.java

status=0
for framework; do
	api=${framework%%=*}
	jar=$dir/api$api/android-all.jar
	# shellcheck disable=SC2046,SC2086 # one folder for each app
	java $QUICK -cp "$checks" LinkCheck t/link/members.txt "$api" "$jar" \
		$(printf '%s/classes ' $apps) || status=1
	java $QUICK -cp "$checks" JvmLoader "$api" "$dir/link" "$dir/helper/classes" "$jar" || status=1
done
exit "$status"
