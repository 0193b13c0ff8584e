# Flows: libyaml, PCRE2, and QuickJS for their scripts.
#
# QUICKJS is a prefix that holds include/quickjs/quickjs.h and lib/quickjs/libquickjs.a. By default
# Debian's package is unpacked into build/; elsewhere name your own, as in
# make QUICKJS="$(brew --prefix quickjs)".
QUICKJS ?= build/quickjs/usr

PKGS_BUILD += libyaml-dev libpcre2-dev
PKGS_TEST += curl libxml2-utils python3
LIBS += yaml-0.1 libpcre2-8
CPPFLAGS += -isystem $(QUICKJS)/include -isystem build/generated
ARCHIVES += $(QUICKJS)/lib/quickjs/libquickjs.a
GENERATED += $(QUICKJS)/lib/quickjs/libquickjs.a build/generated/prelude.inc

build/quickjs/usr/lib/quickjs/libquickjs.a:
	@sh share/mk/get-debian.sh binary libquickjs build/quickjs
	@mkdir -p $(@D)
	@cp "$$(find build/quickjs -name libquickjs.a)" $@.part && mv $@.part $@

build/generated/prelude.inc: lib/flow/prelude.js
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
$(OUT)/obj/lib/flow/script.o: build/generated/prelude.inc
