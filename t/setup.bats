#!/usr/bin/env bats
# cd-setup, against a repository on loopback.
# shellcheck disable=SC2154 # bats sets $stderr

load lib/common

ABI=$([[ $(uname -m) == a* ]] && echo arm64-v8a || echo x86_64)
IMAGE=system-images/android-34/google_atd/$ABI
IMAGES=sys-img/google_atd

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p "site/$IMAGES" src/{emulator/lib64,platform-tools,"$ABI"}
	printf '#!/bin/sh\n' | tee src/emulator/emulator >src/platform-tools/adb
	chmod +x src/emulator/emulator src/platform-tools/adb
	echo Pkg.Revision=37.1.11 | tee src/{emulator,platform-tools}/source.properties >"src/$ABI/source.properties"
	echo library >src/emulator/lib64/libz.so.1
	ln -s libz.so.1 src/emulator/lib64/libz.so
	{ head -c 200000 /dev/urandom && head -c 8000000 /dev/zero; } >"src/$ABI/system.img"
	(cd src && zip -qry ../site/emulator.zip emulator && zip -qr ../site/tools.zip platform-tools &&
		zip -qr -fz "../site/$IMAGES/image.zip" "$ABI")
	publish
	"$CD_BUILD/t/file-server" site >requests 3>&- &
	SERVER=$!
	eventually test -s requests
	CD_SDK_REPOSITORY=http://127.0.0.1:$(head -n 1 requests)
	export CD_SDK_REPOSITORY ANDROID_HOME=$PWD/sdk
}

teardown() {
	kill "$SERVER"
}

# package PATH MAJOR CHANNEL FILE [XML]
package() {
	cat <<-END
		<remotePackage path="$1"><type-details xsi:type="generic:genericDetailsType"/>
		<revision><major>$2</major><minor>1</minor><micro>11</micro></revision>
		<display-name>A package</display-name><uses-license ref="terms"/>${5-}
		<channelRef ref="channel-$3"/><archives>
		<archive><complete><size>1</size><checksum>0</checksum><url>windows.zip</url></complete>
		<host-os>windows</host-os></archive>
		<archive><complete><size>$(wc -c <"$4")</size><url>${4##*/}</url>
		<checksum type="sha1">$(sha1sum <"$4" | cut -c -40)</checksum></complete></archive>
		</archives></remotePackage>
	END
}

manifest() {
	echo '<sdk:repository xmlns:sdk="urn:sdk" xmlns:xsi="urn:xsi" xmlns:generic="urn:generic">'
	printf '<license id="terms" type="text">Be  nice\n   to phones.\n\nThank you &amp; all.\n</license>'
	echo '<channel id="channel-0">stable</channel><channel id="channel-2">dev</channel>'
	cat
	echo '</sdk:repository>'
}

publish() {
	{
		package emulator 38 2 site/tools.zip
		package emulator 37 0 site/emulator.zip
		package emulator 36 0 site/tools.zip
		package platform-tools 36 0 site/tools.zip
	} | manifest >site/repository2-3.xml
	package "${IMAGE//\//;}" 1 0 "site/$IMAGES/image.zip" '<dependencies><dependency path="emulator">
		<min-revision><major>35</major></min-revision></dependency></dependencies>' |
		manifest >"site/$IMAGES/sys-img2-3.xml"
}

image_is_whole() {
	cmp "src/$ABI/system.img" "sdk/$IMAGE/system.img"
	[ ! -e sdk/.crewdeck ]
}

@test "a bare machine gets the stable packages, with modes, links, holes and the licence on record" {
	run -0 cd-setup --yes
	same "$(field package '"\(.state) \(.revision)"' | xargs)" \
		"installed 36.1.11 installed 37.1.11 installed 1.1.11"
	image_is_whole
	[ -x sdk/emulator/emulator ]
	[ -d sdk/platforms ]
	same "$(readlink sdk/emulator/lib64/libz.so)" libz.so.1
	(($(du -k "sdk/$IMAGE/system.img" | cut -f 1) < 1000))
	same "$(xargs <sdk/licenses/terms)" "$(printf 'Be nice to phones.\n\nThank you & all.' | sha1sum | cut -c -40)"
	has "$(cat sdk/emulator/package.xml)" '<localPackage path="emulator" obsolete="false"><type-details xsi:type="generic:genericDetailsType"/><revision><major>37<'

	: >requests
	run -0 cd-setup
	same "$(field package .state | xargs)" "present present present"
	[ ! -s requests ]
}

@test "nothing is fetched or written in a dry run, or without consent" {
	run -0 cd-setup --dry-run
	same "$(field sdk .bytes)" "$(cat site/*.zip "site/$IMAGES/image.zip" | wc -c)"
	run -0 cd-setup --licenses
	has "$(field license .text)" "Thank you & all."
	run -5 cd-setup </dev/null
	same "$(field error .code)" license
	[ ! -e sdk ]
	lacks "$(cat requests)" .zip
}

@test "consent can be given at a terminal, and holds for later calls" {
	run -5 script -qec "cd-setup --only emulator" /dev/null <<<n
	run -0 script -qec "cd-setup --only emulator" /dev/null <<<Yes
	has "$output" "to phones."
	run -0 cd-setup </dev/null
}

@test "a download that breaks off is continued, or begun again if the server cannot continue" {
	touch "site/$IMAGES/image.zip.cut"
	run -0 cd-setup --yes --only images
	image_is_whole
	has "$(cat requests)" "image.zip from $(($(wc -c <"site/$IMAGES/image.zip") / 2))"

	rm -r sdk
	touch "site/$IMAGES/image.zip.cut" site/no-ranges
	run -0 cd-setup --yes --only images
	image_is_whole
}

@test "a kill leaves no package, and the next call goes on from the part, even a damaged one" {
	for damage in false true; do
		rm -rf sdk
		touch "site/$IMAGES/image.zip.stall"
		cd-setup --yes --only images 3>&- &
		eventually sh -c 'test -s sdk/.crewdeck/*.part'
		kill -9 $!
		wait $! || true
		[ ! -e "sdk/$IMAGE" ]
		if $damage; then
			printf XXXX | dd of="$(echo sdk/.crewdeck/*.part)" conv=notrunc status=none
		fi
		run -0 cd-setup --only images
		image_is_whole
	done
	same "$(grep -c 'image.zip from [1-9]' requests)" 2
}

@test "a wrong checksum or a full disk installs nothing" {
	cp "site/$IMAGES/image.zip" good.zip
	printf XXXX | dd of="site/$IMAGES/image.zip" bs=1 seek=5000 conv=notrunc status=none
	run -4 cd-setup --yes --only images
	same "$(field error .code)" checksum

	cp good.zip "site/$IMAGES/image.zip"
	run -4 bash -c 'trap "" XFSZ; ulimit -f 1000; cd-setup --only images'
	has "$(field error .message)" "File too large"
	[ ! -e "sdk/$IMAGE" ]
	[ ! -e sdk/.crewdeck/scratch ]
	: >requests
	run -0 cd-setup --only images
	image_is_whole
	lacks "$(cat requests)" .zip
}

@test "entries and links that leave the folder are refused" {
	refused() {
		publish
		run -4 cd-setup --yes --only emulator
		same "$(field error .code)" bad_archive
		same "$(find sdk -mindepth 1 -maxdepth 1 | sort | xargs)" "sdk/licenses sdk/platforms"
	}
	pack() { rm site/emulator.zip && (cd src && zip -qryD ../site/emulator.zip "$@"); }

	mkdir -p src/emulator/AA/AA/AA
	echo out >src/emulator/AA/AA/AA/escaped
	for rename in 's|AA/AA/AA|../../..|g' 's|emulator/AA|/mulator/AA|g' 's|emulator/AA|emulatoX/AA|g'; do
		pack emulator
		LC_ALL=C sed -i "$rename" site/emulator.zip
		refused
	done
	for target in /etc ../../.. ../lib64/../../x; do
		ln -sfn "$target" src/emulator/lib64/up
		pack emulator
		refused
	done
	ln -sfn .. src/emulator/lib64/up
	ln -s lib64 src/emulator/BB
	pack emulator
	LC_ALL=C sed -i 's|emulator/AA|emulator/BB|g' site/emulator.zip
	refused
}

@test "what the SDK has is kept, and is replaced only with --update" {
	mkdir -p sdk/emulator
	echo mine >sdk/emulator/notes
	run -5 cd-setup --yes
	touch sdk/emulator/emulator
	printf 'Pkg.Revision = 33.1.2\r\n' >sdk/emulator/source.properties
	run -4 cd-setup --yes
	has "$(field error .message)" "needs the emulator 35.0.0, and the SDK has 33.1.2"
	CD_OWN_ONLY=1 run -5 cd-setup --yes --update
	[ -e sdk/emulator/notes ]
	run -0 cd-setup --yes --update
	cmp src/emulator/source.properties sdk/emulator/source.properties
	run -0 cd-setup --update
	same "$(field package .state | xargs)" "present present present"
}

@test "a bad name, an unknown image and a page that is no manifest are told apart" {
	run -2 cd-setup --images ../34
	run -2 cd-setup --images 29 --dry-run
	has "$(field error .message)" "it has the levels 34"
	run -4 cd-setup --images 34/nonesuch --dry-run
	has "$(field error .message)" 404
	echo '<html><br>Sign in</html>' >site/repository2-3.xml
	run -4 cd-setup --dry-run
	has "$(field error .message)" "repository2-3.xml:1: not an SDK manifest"
}

@test "Google's own manifests give the stable archives for this host, and the known licence hash" {
	needs_corpus
	[ "$(uname -sm)" = "Linux x86_64" ] || skip "the figures are those for Linux on x86-64"
	rm -r site/*
	ln -s "$CORPUS"/sdk/repository/* site/
	run -0 cd-setup --dry-run --images 34,android-37/google_apis,30/default,36.1/google_apis_ps16k
	has "$(field package '"\(.path) \(.revision) \(.bytes)"')" "emulator 37.1.11 334378080
system-images;android-34;google_atd;x86_64 1.0.0 699686864
system-images;android-37.0;google_apis;x86_64 "
	same "$(field package .state | uniq -c | xargs)" "6 due"
	run -4 cd-setup --yes --only emulator
	same "$(xargs <sdk/licenses/android-sdk-license)" 24333f8a63b6825ea9c5514f83c2829b004d1fee
}
