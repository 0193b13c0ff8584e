# The judge, runs and hunts: the sample's rules and scenarios, and what they are tried against.

PKGS_BUILD += curl libpcre2-dev
PKGS_TEST += chromium libnss-wrapper libwrap0 openssh-client parallel python3 rsync
LIBS += libpcre2-8
SAMPLE_RUNS := $(patsubst share/%,$(SHARE)/%,$(wildcard share/sample/*.json share/sample/*.yaml) share/sample/shards.mk)
DATA += $(SAMPLE_RUNS)

$(SAMPLE_RUNS): $(SHARE)/%: share/%
	@mkdir -p $(@D)
	@cp $< $@

TEST_DEPS += build/sshd/unpacked

# Installing the server would start it on port 22.
build/sshd/unpacked:
	@sh share/mk/get-debian.sh binary openssh-server $(@D)

PKGS_BENCH += python3-pip
BENCH_DEPS += build/pip/duckdb/installed

build/pip/duckdb/installed:
	@echo "PIP duckdb"
	@python3 -m pip install --quiet --disable-pip-version-check --target $(@D) duckdb==1.5.1
	@touch $@
