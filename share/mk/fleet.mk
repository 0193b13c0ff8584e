# The fleet and machine tools: cd-setup's libraries, the profiles and the identity probe.

PKGS_BUILD += libexpat1-dev libzip-dev libssl-dev curl
PKGS_TEST += zip bsdutils iproute2
LIBS += expat libzip libcrypto
DATA += $(patsubst %,$(SHARE)/%,$(wildcard profiles/*.json)) $(SHARE)/identity.apk

$(SHARE)/profiles/%.json: profiles/%.json
	@mkdir -p $(@D)
	@cp $< $@

$(SHARE)/identity.apk: $(call files_under,share/identity) $(APK_TOOLS)
	$(call build_apk,share/identity)

# The tests tagged "real", on real emulators; API=N picks the level.
.PHONY: test-real
test-real:
	$(call set_up,$(PKGS_TEST),testable)
	@$(WITH_TOOLS) CD_TEST_API=$(or $(API),34) sh share/mk/run-real-tests.sh $(or $(T),t/*.bats)
