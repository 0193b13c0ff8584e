# The fleet and machine tools: cd-setup's libraries, the profiles and the identity probe.

PKGS_BUILD += libexpat1-dev libzip-dev libssl-dev curl
PKGS_TEST += zip bsdutils
LIBS += expat libzip libcrypto
DATA += $(patsubst %,$(SHARE)/%,$(wildcard profiles/*.json)) $(SHARE)/identity.apk

$(SHARE)/profiles/%.json: profiles/%.json
	@mkdir -p $(@D)
	@cp $< $@

$(SHARE)/identity.apk: $(call files_under,share/identity) $(APK_TOOLS)
	$(call build_apk,share/identity)
