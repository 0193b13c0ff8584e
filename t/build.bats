#!/usr/bin/env bats
# cd-build, with scripts that stand in for Gradle and Flutter.
# shellcheck disable=SC2016,SC2154 # scripts are written unexpanded; bats sets $stderr

load lib/common

setup() {
	mkdir -p "$BATS_TEST_TMPDIR/my app/.git"
	cd -P "$BATS_TEST_TMPDIR/my app" || return
	export TMPDIR=$BATS_TEST_TMPDIR
}

# tool PATH [SCRIPT]: a program that notes its arguments and its folder.
tool() {
	mkdir -p "$(dirname "$1")"
	printf '#!/bin/sh\necho "$PWD: $*" >"$TMPDIR/ran"\n%s\n' "${2-}" >"$1"
	chmod +x "$1"
}

# built DIR VARIANT FILE[:ABI]...: what the Android plugin leaves behind.
built() {
	local element
	mkdir -p "$1"
	for element in "${@:3}"; do cp "$SHARE/sample/notes.apk" "$1/${element%:*}"; done
	jq -n --arg variant "$2" '{version: 3, variantName: $variant, elements: [$ARGS.positional[] |
		split(":") | {outputFile: .[0], filters: [{filterType: "ABI", value: (.[1] // empty)}]}]}' \
		--args "${@:3}" >"$1/output-metadata.json"
}

@test "a native project is found from inside, and its APK is named for cd-install" {
	tool gradlew
	chmod -x gradlew
	built app/build/outputs/apk/debug debug app-debug.apk
	built app/build/outputs/apk/release release app-release.apk
	built app/build/outputs/apk/androidTest/debug debugAndroidTest test.apk
	mkdir -p app/src
	run -0 --separate-stderr cd-build app/src -- --offline
	same "$(cat "$TMPDIR/ran")" "$PWD: --console=plain assembleDebug --offline"
	same "$(field build .kind) $(field apk '.path + " " + .package')" \
		"native $PWD/app/build/outputs/apk/debug/app-debug.apk dev.crewdeck.notes"
	same "$(find "$TMPDIR" -name build.log)" ""
}

@test "several flavors or modules are listed, and can be chosen" {
	tool gradlew
	built app/build/outputs/apk/free/debug freeDebug free.apk
	built app/build/outputs/apk/paid/debug paidDebug paid.apk
	built apps/tv/build/outputs/apk/debug debug tv.apk
	run -2 --separate-stderr cd-build
	has "$(field error .message)" '--module app --variant paidDebug, --module apps:tv --variant debug'
	run -0 --separate-stderr cd-build --variant paidDebug
	has "$(field apk .path)" /paid.apk
	run -0 --separate-stderr cd-build --module :apps:tv
	has "$(field apk .path) $(cat "$TMPDIR/ran")" "/tv.apk $PWD: --console=plain :apps:tv:assembleDebug"
}

@test "of ABI splits it takes the universal one, else the emulator's, and never an unsigned APK" {
	local out=app/build/outputs/apk/debug
	tool gradlew
	built $out debug old.apk:armeabi-v7a 64.apk:x86_64 64.apk:arm64-v8a
	run -0 --separate-stderr cd-build
	has "$(field apk .path)" /64.apk
	built $out debug all.apk 64.apk:x86_64 64.apk:arm64-v8a
	run -0 --separate-stderr cd-build
	has "$(field apk .path)" /all.apk
	built $out debug old.apk:armeabi-v7a
	run -1 --separate-stderr cd-build
	has "$(field error .message)" 'lists no APK for'
	built $out debug app-unsigned.apk
	run -1 --separate-stderr cd-build
	has "$(field error .message)" 'has no signingConfig'
	rm -r app
	run -1 --separate-stderr cd-build
	has "$(field error .message)" 'the build passed, but'
}

@test "React Native and Expo build release, and say what must be done first" {
	printf '\357\273\277{"dependencies": {"expo": "52", "react-native": "0.76"}}\r\n' >package.json
	run -2 --separate-stderr cd-build
	same "$(field error .hint)" 'npx expo prebuild --platform android'
	tool android/gradlew
	built android/app/build/outputs/apk/release release app-release.apk
	run -2 --separate-stderr cd-build
	same "$(field error .hint)" 'npm install'
	mkdir node_modules
	run -0 --separate-stderr cd-build android
	same "$(field build .kind) $(cat "$TMPDIR/ran")" "expo $PWD/android: --console=plain :app:assembleRelease"
	echo '{"dependencies": {"react-native": "0.76"}}' >package.json
	run -0 cd-build -H --dry-run --variant debug -- -x lint
	same "$output" "react-native project in $PWD/android: ./gradlew --console=plain :app:assembleDebug -x lint"
}

@test "Flutter is built by flutter, with the variant as its mode and flavor" {
	touch pubspec.yaml
	tool android/gradlew 'exit 9'
	run -4 --separate-stderr env PATH="$CD_BUILD/bin" cd-build
	same "$(field error .code)" missing_tool
	tool "$TMPDIR/bin/flutter"
	built build/app/outputs/apk/free/release freeRelease app-free-release.apk
	PATH=$TMPDIR/bin:$PATH run -0 --separate-stderr cd-build android --variant freeRelease
	same "$(cat "$TMPDIR/ran")" "$PWD: build apk --release --flavor free"
	has "$(field apk .path)" /app-free-release.apk
}

@test "a failure gives the few lines that explain it, and no stale APK" {
	built app/build/outputs/apk/debug debug app-debug.apk
	tool gradlew 'seq -f "> Task :app:step%g" 500
		echo "w: file:///p/Main.kt:3:1 Unused error handler"
		echo "e: file:///p/Main.kt:12:5 Unresolved reference: totl" >&2
		echo "/p/Cart.java:40: error: cannot find symbol" >&2
		printf "FAILURE: Build failed\n\n* What went wrong:\nExecution failed for task.\n"
		printf "  /p/Cart.java:40: error: cannot find symbol\n\n* Try:\n> Run with --info\nBUILD FAILED in 3s\n"
		exit 1'
	run -1 --separate-stderr cd-build
	same "$(field error .message)" "./gradlew --console=plain assembleDebug exited with status 1:
e: file:///p/Main.kt:12:5 Unresolved reference: totl
/p/Cart.java:40: error: cannot find symbol
Execution failed for task."
	same "$(field apk .path)" ""
	same "$(grep -c '^> Task' "$(field error '.hint | ltrimstr("less ")')")" 500

	tool gradlew 'seq 100; echo "SDK location not found."; exit 1'
	run -1 --separate-stderr cd-build
	has "$(field error '.message + " / " + .hint')" $':\n96\n97\n98\n99\n100\nSDK location not found. / set ANDROID_HOME'
}

@test "a timeout ends the build and all that it started" {
	tool gradlew 'sleep 300 & echo $! >"$TMPDIR/pid"; wait'
	run -4 --separate-stderr cd-build --timeout 1
	same "$(field error .code)" timeout
	eventually test ! -e "/proc/$(cat "$TMPDIR/pid")/cwd"
}

@test "no project, a bad name, or an MCP server that allows no commands runs nothing" {
	run -2 --separate-stderr cd-build
	has "$(field error .message)" 'is in no Gradle, React Native, Expo or Flutter project'
	tool gradlew
	run -2 cd-build --variant 'debug clean'
	run -2 cd-build --module=-I
	CD_NO_EXEC=1 run -5 cd-build
	[ ! -e "$TMPDIR/ran" ]
}
