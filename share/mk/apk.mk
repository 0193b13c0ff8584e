# The APKs: the on-device helper and the sample app.

PKGS_BUILD += default-jdk-headless maven aapt android-framework-res zipalign apksigner
PKGS_TEST += dexdump unzip

ANDROID := build/android
files_under = $(shell find $(1) -type f)

DATA += $(SHARE)/helper.apk $(SHARE)/sample/notes.apk

$(ANDROID)/tools.sh: share/mk/android-tools.sh
	@mkdir -p $(@D)
	@sh $< $(abspath $(ANDROID)) >$@.new
	@mv $@.new $@

$(ANDROID)/debug.p12:
	@mkdir -p $(@D)
	@keytool -J-XX:TieredStopAtLevel=1 -genkeypair -keystore $@ -storepass android -alias debug \
		-keyalg RSA -validity 10000 -startdate -30d -dname CN=crewdeck >$@.log 2>&1 || { cat $@.log; false; }

APK_TOOLS := share/mk/build-apk.sh $(ANDROID)/tools.sh $(ANDROID)/debug.p12
build_apk = @echo "APK $@" && sh share/mk/build-apk.sh $(ANDROID) $(1) $@

$(SHARE)/helper.apk: $(call files_under,helper-apk) $(APK_TOOLS)
	$(call build_apk,helper-apk)

$(SHARE)/sample/notes.apk: $(call files_under,share/sample/app) $(APK_TOOLS)
	$(call build_apk,share/sample/app)
