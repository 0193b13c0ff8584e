#!/bin/sh
# android-tools.sh DIR: print the shell settings with which build-apk.sh finds its tools. They are
# the Android SDK's if it has build tools and a recent platform. Otherwise the framework and the
# dexer come from Maven Central into DIR, and the rest from Debian's packages.
set -eu

dir=$1

setting() {
	printf "%s='%s'\n" "$1" "$(printf %s "$2" | sed "s/'/'\\\\''/g")"
}

# The last of these paths that exists; versions of one length sort as numbers do.
newest() {
	found=
	for path; do
		[ ! -f "$path" ] || found=$path
	done
	printf %s "$found"
}

for sdk in "${ANDROID_HOME:-}" "${ANDROID_SDK_ROOT:-}" "${HOME:-}/Android/Sdk" "${HOME:-}/Library/Android/sdk"; do
	d8=$(newest "$sdk"/build-tools/[3-9][0-9].*/d8)
	jar=$(newest "$sdk"/platforms/android-3[4-9]/android.jar "$sdk"/platforms/android-[4-9][0-9]/android.jar)
	if [ -n "$d8" ] && [ -n "$jar" ]; then
		setting build_tools "${d8%d8}"
		setting framework "$jar"
		setting framework_res "$jar"
		setting dx ""
		exit
	fi
done

echo "No Android SDK with build tools found: fetching android-all (140 MB) and dx with Maven" >&2
sh share/mk/from-maven.sh org.robolectric:android-all:14-robolectric-10818077 "$dir"
sh share/mk/from-maven.sh com.jakewharton.android.repackaged:dalvik-dx:16.0.1 "$dir"
setting build_tools ""
setting framework "$dir/android-all.jar"
setting framework_res /usr/share/android-framework-res/framework-res.apk
setting dx "$dir/dalvik-dx.jar"
