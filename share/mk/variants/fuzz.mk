# libFuzzer programs, one for each t/fuzz/NAME.c.

TARGET_CC := clang
CFLAGS += -fsanitize=fuzzer-no-link

FUZZERS := $(patsubst t/fuzz/%.c,$(BIN)/%,$(wildcard t/fuzz/*.c))

.PHONY: fuzzers
fuzzers: $(FUZZERS) $(OUT)/share

.SECONDEXPANSION:
$(FUZZERS): $(BIN)/%: $(OUT)/obj/t/fuzz/%.o $(call objects,$(wildcard t/fuzz/lib/*.c)) $(LIBCD) $$(ARCHIVES)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer

$(BIN)/mcp: $(call objects,$(filter-out mcp/cd-mcp.c,$(wildcard mcp/*.c)))
