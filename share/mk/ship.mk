# Installing, and making releases.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^.define CD_VERSION "\(.*\)"/\1/p' lib/core/tool.h)
BINARY_DIST = crewdeck-$(VERSION)-linux-$(shell uname -m)

.PHONY: static staged install uninstall dist macos

static:
	@$(MAKE) --no-print-directory STATIC=1 built
.PHONY: built
built:
	$(call set_up,,all)

staged: built
	@sh share/mk/stage.sh $(BIN) $(OUT)/stage

# File by file, so that the folders under PREFIX keep their owners and modes.
install: staged
	@cd $(OUT)/stage && umask 022 && while read -r file; do \
		target="$(DESTDIR)$(PREFIX)/$$file"; \
		mkdir -p "$${target%/*}" && rm -f "$$target" && cp -P "$$file" "$$target" || exit; \
	done <share/crewdeck/installed-files
	@echo "Installed in $(DESTDIR)$(PREFIX)."

uninstall:
	@cd "$(DESTDIR)$(PREFIX)" && xargs rm -f <share/crewdeck/installed-files && \
		find share/crewdeck share/doc/crewdeck -depth -type d -empty -delete

dist:
	@$(MAKE) --no-print-directory STATIC=1 staged
	@mkdir -p build/dist
	git archive --prefix=crewdeck-$(VERSION)/ -o build/dist/crewdeck-$(VERSION).tar.gz HEAD
	tar -czf build/dist/$(BINARY_DIST).tar.gz --owner=0 --group=0 -C build/static \
		--transform 's/^stage/$(BINARY_DIST)/' stage

# Only compiled, against this machine's library headers: nothing is linked or run.
ZIG := build/zig/ziglang/zig
$(ZIG):
	@echo "GET zig"
	@python3 -m pip install -q --disable-pip-version-check --target build/zig ziglang==0.15.2
macos:
	$(call set_up,python3-pip,generated $(ZIG))
	@JOBS=$(JOBS) sh share/mk/compile-for-macos.sh $(ZIG) "$(CPPFLAGS) $(WARNINGS)" \
		$(wildcard bin/*.c lib/*/*.c mcp/*.c share/sample/server/*.c)
