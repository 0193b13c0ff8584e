/* The one call that this process serves. Private to lib/core. */
#ifndef CD_CALL_H
#define CD_CALL_H

#include "core/buf.h"
#include "core/tool.h"

/* The options that every tool has. */
struct cd_common_args {
	struct cd_list serials;
	double timeout;
	bool json, human, help, describe, version;
};

/* A parameter of the tool or a common one, and where its value goes. */
struct cd_slot {
	struct cd_param param;
	void *value;
	bool common;
	bool in_schema; /* false for those that only choose what is printed */
	bool given;
};

struct cd_call {
	const struct cd_tool *tool;
	void *args;
	struct cd_common_args common;
	struct cd_slot *slots;
	size_t slot_count;
	const char *stdin_use;
};

extern struct cd_call cd_call;

/* Fill in cd_call from the declaration and the command line. */
bool cd_parse_call(struct cd_job *job, const struct cd_tool *tool, char **argv);
/* Refuse a device that this call may not work on because the tool is destructive. */
bool cd_may_work_on(struct cd_job *job, const char *serial);
/* When work that starts now must end. */
int64_t cd_call_deadline(void);

/* What usage lines call a parameter's value. */
const char *cd_value_name(struct cd_arena *arena, const struct cd_param *param);
void cd_write_help(struct cd_buf *out);
void cd_write_description(struct cd_buf *out);

#endif
