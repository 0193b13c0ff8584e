# cd-mcp, and the npm packages that test it and that it is measured against.

PROGRAMS += $(BIN)/cd-mcp

$(BIN)/cd-mcp: $(call objects,$(wildcard mcp/*.c)) $(LIBCD) $(ARCHIVES)
	@mkdir -p $(@D)
	@$(LINK)

PKGS_BUILD += jq
DATA += $(SHARE)/tools.json

$(SHARE)/tools.json: $(TOOLS)
	@mkdir -p $(@D)
	@for tool in $^; do $$tool --describe; done | jq -sc 'map({ (.name): . }) | add' >$@.new
	@mv $@.new $@

TEST_DEPS += build/npm/mcp-client/installed
BENCH_DEPS += build/npm/mcp-peers/installed

build/npm/mcp-client/installed: share/mk/mcp.mk
	@sh share/mk/npm-install.sh $(@D) @modelcontextprotocol/sdk@1.32.3 ajv@8.17.1 gpt-tokenizer@2.9.0

build/npm/mcp-peers/installed: share/mk/mcp.mk
	@sh share/mk/npm-install.sh $(@D) @mobilenext/mobile-mcp@1.0.4 agent-device@0.21.36

# Debian's nodejs conflicts with other builds of Node, so it is asked for only where none is.
PKGS_TEST += $(if $(shell command -v npm),,nodejs npm)
