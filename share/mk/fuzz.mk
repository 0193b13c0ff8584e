# make fuzz: a quick seeded run of every target. T=NAME picks some, and FUZZ_SECONDS=600 searches.

.PHONY: fuzz
fuzz:
	$(call set_up,clang libclang-rt-dev,VARIANT=fuzz fuzzers)
	@JOBS=$(JOBS) sh share/mk/run-fuzzers.sh $(or $(T),$(patsubst t/fuzz/%.c,%,$(wildcard t/fuzz/*.c)))
