# Spread a hunt or a flow suite over machines with GNU parallel, and merge the shards' verdicts.
#
#   make -f shards.mk HOSTS=ci1,ci2,: WORKDIR=src/shop ARGS=shop.json
#   make -f shards.mk HOSTS=ci1,ci2 WORKDIR=src/shop TOOL=cd-flow ARGS=flows/
#
# Each host needs crewdeck, rsync and the project in WORKDIR; ":" is this machine.

HOSTS ?= :
WORKDIR ?= .
SHARDS ?= 4
TOOL ?= cd-hunt
OUT ?= shards
SSH ?= ssh

folder_option = $(if $(filter %cd-flow,$(TOOL)),--test-output-dir,--out)
numbers := $(shell seq $(SHARDS))

# A shard that fails has still done its work, so only cd-report decides. One that is lost leaves
# its file empty, which makes the verdict inconclusive.
.PHONY: shards
shards:
	for i in $(numbers); do mkdir -p $(OUT)/$$i && : >$(OUT)/$$i/shard.jsonl; done
	-parallel --jobs 1 --ssh '$(SSH)' --sshlogin '$(HOSTS)' --workdir '$(WORKDIR)' --return '$(OUT)/{}' \
		'mkdir -p $(OUT)/{} && $(TOOL) --json --shard {}/$(SHARDS) $(folder_option) $(OUT)/{} $(ARGS) >$(OUT)/{}/shard.jsonl' \
		::: $(numbers)
	cd-report --out $(OUT)/report.html --junit $(OUT)/junit.xml $(numbers:%=$(OUT)/%/shard.jsonl)
