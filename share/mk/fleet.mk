# The fleet and machine tools: cd-setup's libraries, and the bundled profiles.

PKGS_BUILD += libexpat1-dev libzip-dev libssl-dev curl
LIBS += expat libzip libcrypto
DATA += $(patsubst %,$(SHARE)/%,$(wildcard profiles/*.json))

$(SHARE)/profiles/%.json: profiles/%.json
	@mkdir -p $(@D)
	@cp $< $@
