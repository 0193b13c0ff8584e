# lib/http, the sample server, and the programs that others wrote which the proxy is tried against.

PKGS_BUILD += libevent-dev libssl-dev zlib1g-dev
LIBS += libevent_core libssl libcrypto zlib

# Debian 12 has llhttp's C only inside node-llhttp, which is unpacked here so as not to pull in Node.
ifeq ($(shell pkg-config --exists libllhttp 2>/dev/null && echo found),found)
LIBS += libllhttp
else
LLHTTP := build/llhttp/usr/share
CPPFLAGS += -isystem $(LLHTTP)/include/llhttp
GENERATED += build/llhttp/unpacked
ARCHIVES += build/llhttp/libllhttp.a

build/llhttp/unpacked:
	@sh share/mk/unpack-deb.sh node-llhttp $(@D)

build/llhttp/libllhttp.a: build/llhttp/unpacked
	@echo "CC llhttp"
	@for part in api http llhttp; do \
		$(CC) -O2 -w -DLLHTTP_STRICT_MODE=1 -I$(LLHTTP)/include/llhttp \
			-c -o $(@D)/$$part.o $(LLHTTP)/llhttp/$$part.c || exit; \
	done
	@$(AR) rcs $@ $(@D)/*.o
endif

$(BIN)/cd-sample-server: $(call objects,$(wildcard share/sample/server/*.c))
