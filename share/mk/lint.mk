# The type checks of `make lint`: Python and JavaScript, which tests and flow scripts are written in.

PKGS_LINT += mypy $(if $(shell command -v npm),,nodejs npm)
TYPESCRIPT := build/npm/typescript

# The MCP tests are checked against the types of the client that they drive.
.PHONY: type-checkers
type-checkers: $(TYPESCRIPT)/installed build/npm/mcp-client/installed

$(TYPESCRIPT)/installed: share/mk/lint.mk
	@sh share/mk/npm-install.sh $(@D) typescript@5.6.3 @types/node@20.16.11 @types/json-server@0.14.7
