#!/usr/bin/env bats
# cd-apk, and the APKs that we build.

load lib/common

# make_apk OUT MANIFEST [AAPT2 OPTION...], with the shop's resources.
make_apk() {
	aapt2 link -I /usr/share/android-framework-res/framework-res.apk --manifest "$2" -o "$1" \
		"${@:3}" "$BATS_FILE_TMPDIR/res.zip"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	aapt2 compile --dir "$FIXTURES/apps/shop/res" -o res.zip
	make_apk shop.apk "$FIXTURES/apps/shop/AndroidManifest.xml"
	mkdir -p lib/x86_64 lib/arm64-v8a lib/notes
	touch lib/x86_64/{a,b}.so lib/arm64-v8a/a.so lib/notes/read.me
	zip -q shop.apk lib/*/*
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	SHOP=$BATS_FILE_TMPDIR/shop.apk
}

@test "values come through resources, in the default configuration" {
	run -0 cd-apk "$SHOP"
	same "$(field apk '[.package, .label, .versionName, .versionCode, .minSdk, .targetSdk]')" \
		'["org.shop","Café 🛒","2.1",4294967303,26,33]'
	same "$(field apk '[.permissions, .abis, .debuggable, .testOnly]')" \
		'[["android.permission.CAMERA","org.shop.PAY"],["arm64-v8a","x86_64"],false,true]'
}

@test "only enabled, exported activities count, and links are every combination of their parts" {
	run -0 cd-apk "$SHOP"
	same "$(field apk '[.launcher, .exportedActivities]')" '["org.shop.Icon",["org.shop.Icon","com.other.Links"]]'
	same "$(field apk '.deepLinks[] | "\(.uri) \(.autoVerify)"')" "https://a.example/item* true
https://a.example/cart true
https://b.example:8443/item* true
https://b.example:8443/cart true
shop:// null"
}

@test "a network security config overrides usesCleartextTraffic, whose default depends on the target" {
	run -0 cd-apk "$SHOP"
	same "$(field apk '[.cleartext, .cleartextDomains]')" '[false,["10.0.2.2","inner.example"]]'
	echo '<manifest package="org.old"><application/></manifest>' >old.xml
	make_apk 27.apk old.xml --min-sdk-version 27
	make_apk 28.apk old.xml --min-sdk-version 21 --target-sdk-version 28
	make_apk preview.apk old.xml --min-sdk-version Q
	run -0 cd-apk 27.apk 28.apk preview.apk
	same "$(field apk '[.minSdk, .targetSdk, .cleartext]' | xargs)" '[27,27,true] [21,28,false] [10000,10000,false]'
}

@test "the sample is signed and aligned, and may use plain HTTP" {
	run -0 cd-apk -H "$SHARE/sample/notes.apk"
	has "$output" 'minSdk 24, targetSdk 34, debuggable, cleartext'
	has "$output" 'launcher: dev.crewdeck.notes.android.NotesActivity'
	apksigner verify "$SHARE/sample/notes.apk"
	zipalign -c 4 "$SHARE/sample/notes.apk"
}

# The same facts, in the words of aapt2.
as_badging() {
	field apk '"name=\(.package) versionCode=\(.versionCode) versionName=\(.versionName // "")",
		"sdkVersion:\(.minSdk)", "targetSdkVersion:\(.targetSdk)", "uses-permission: name=\(.permissions[])",
		"application-label:\(.label // empty)", "launchable-activity: name=\(.launcher // empty)",
		(select(.debuggable) | "application-debuggable"), "native-code: \(.abis | select(. != []) | join(" "))"' | sort
}

# Badging adds the permissions that a declared one implies.
declared_badging() {
	aapt2 dump badging "$1" | grep -v ^uses-permission
	aapt2 dump permissions "$1" | grep ^uses-permission || true
}

@test "it agrees with aapt2 on APKs that others built" {
	local apk count=0
	for apk in "$ROOT"/build/npm/apks/*.apk; do
		run -0 cd-apk "$apk"
		same "$(as_badging)" "$(declared_badging "$apk" | tr -d "'" | sed -nE '
			s/^package: (.*) platformBuildVersionName.*/\1/; s/versionCode= /versionCode=0 /
			s/^((uses-permission|launchable-activity): [^ ]*).*/\1/
			/^(name=|sdkV|targetSdkV|uses-permission:|application-(label:|debug)|launchable|native-code)/p' | sort)"
		same "$(field apk '.exportedActivities | length')" "$(aapt2 dump xmltree --file AndroidManifest.xml "$apk" | awk '
			function close_activity() { count += open && !off && (exported == "" ? filter : exported == "true") }
			/^          E: / { close_activity(); open = /E: activity/; exported = ""; off = filter = 0 }
			/^            A: .*:exported/ { exported = /=true/ ? "true" : "false" }
			/^            A: .*:enabled.*=false/ { off = 1 }
			/E: intent-filter/ { filter = 1 }
			END { close_activity(); print count }')"
		count=$((count + 1))
	done
	same "$count" 4
}

@test "a file that is no APK, or is damaged, is named with its cause, and the others are read" {
	head -c 1500 "$SHOP" >cut.apk
	: >empty.apk
	cp "$SHOP" flipped.apk
	printf 'damage' | dd of=flipped.apk bs=1 seek=300 conv=notrunc status=none
	echo hello | tee BundleConfig.pb >AndroidManifest.xml
	zip -q text.apk AndroidManifest.xml
	zip -q bundle.aab BundleConfig.pb
	unzip -qo "$SHOP" AndroidManifest.xml
	truncate -s 2000 AndroidManifest.xml
	zip -q short.apk AndroidManifest.xml
	zip -q plain.zip empty.apk
	while IFS='|' read -r file cause; do
		run -2 --separate-stderr cd-apk "$file" "$SHOP"
		has "$(field error '.code + " " + .message')" "bad_input $file: $cause"
		same "$(field apk .package)" org.shop
	done <<-'END'
		cut.apk|not an APK, or one that is cut short
		empty.apk|not an APK
		flipped.apk|AndroidManifest.xml is damaged
		text.apk|AndroidManifest.xml is damaged: it is not binary XML
		short.apk|AndroidManifest.xml is damaged: it is not binary XML, or is cut short
		bundle.aab|it is an app bundle
		plain.zip|not an APK: it has no AndroidManifest.xml
	END
}
