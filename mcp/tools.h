/* The MCP tools: commands under their own names, and five that reach all the rest. */
#ifndef MCP_TOOLS_H
#define MCP_TOOLS_H

#include "rpc.h"

/* The `tools` array of tools/list. */
bool tools_write_list(struct cd_job *job, struct cd_buf *out);
void tools_call(struct cd_job *job, struct reply *reply, const struct cd_json *params);

/* One entry of that array. `properties` is a JSON object. */
struct listing {
	const char *name, *description, *properties;
	const char *const *required;
	enum cd_effect effect;
	bool idempotent;
};
void listing_write(struct cd_buf *out, const struct listing *listing);
/* The entries of the commands that are listed under their own names. */
bool listing_write_commands(struct cd_job *job, struct cd_buf *out);

#endif
