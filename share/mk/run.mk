# The judge, runs and hunts: the sample's rules and scenarios, and what they are tried against.

PKGS_BUILD += curl libpcre2-dev
PKGS_TEST += chromium openssh-client openssh-server parallel python3 rsync
LIBS += libpcre2-8
DATA += $(patsubst share/%,$(SHARE)/%,$(wildcard share/sample/*.rules.json))

$(SHARE)/sample/%.rules.json: share/sample/%.rules.json
	@mkdir -p $(@D)
	@cp $< $@
