# cd-apk beside aapt2, on APKs that others built.
# shellcheck shell=bash source=lib.sh
. t/bench/lib.sh

for apk in build/npm/apks/{ApiDemos-debug,appium-uiautomator2-server-v*,settings_apk-debug}.apk; do
	name=$(basename "$apk" .apk)
	ours=$(median_ms 50 "cd-apk $apk")
	figure "cd-apk, $name" "$ours" ms
	target "  speed against aapt2 dump badging" "$(ratio "$(median_ms 20 "aapt2 dump badging $apk")" "$ours")" times '>=' 2
	target "  speed against aapt2 dump xmltree" \
		"$(ratio "$(median_ms 20 "aapt2 dump xmltree --file AndroidManifest.xml $apk")" "$ours")" times '>=' 2
done
