# The fleet and machine tools: the bundled profiles.

DATA += $(patsubst %,$(SHARE)/%,$(wildcard profiles/*.json))

$(SHARE)/profiles/%.json: profiles/%.json
	@mkdir -p $(@D)
	@cp $< $@
