/* Which flows to run, and in which order: folders, config.yaml and tags. */
#ifndef CD_FLOW_WORKSPACE_H
#define CD_FLOW_WORKSPACE_H

#include "flow/flow.h"

struct cd_flow_choice {
	struct cd_list paths; /* files and folders */
	struct cd_list include_tags, exclude_tags;
	const char *config;
};

struct cd_plan {
	const struct cd_flow **flows;
	size_t count;
	size_t ordered;            /* how many of the first ones executionOrder named */
	bool stops_on_failure;     /* a failure among those skips the rest of them */
	const struct cd_yaml *env; /* the workspace's variables */
	const char *output_dir;
	bool no_animations;
};

/* Load what `maestro test` would run. What is wrong goes to the loader's problems. */
void cd_plan_flows(
    struct cd_loader *loader, const struct cd_flow_choice *choice, struct cd_plan *plan);
/* Which of so many shards, from 0, runs the flow at that position. */
size_t cd_plan_shard(const struct cd_plan *plan, size_t position, size_t shards);
/* Load every flow file and workspace config in these files and folders, whether or not it would
 * run. */
void cd_load_everything(struct cd_loader *loader, const struct cd_flow_choice *choice);

#endif
