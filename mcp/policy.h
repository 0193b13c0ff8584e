/* What the server lets its commands do, and whose the devices are that it starts. */
#ifndef MCP_POLICY_H
#define MCP_POLICY_H

#include "catalog.h"

struct policy {
	bool all_tools, allow_exec, allow_destructive;
	double job_after; /* seconds */
};

extern struct policy policy;

/* The environment changes that a command runs with; the tools enforce them. */
bool policy_environment(struct cd_job *job, const struct command *command, struct cd_list *changes);
/* Stop the devices that this server started, and wait for that. */
void policy_stop_devices(struct cd_job *job);

#endif
