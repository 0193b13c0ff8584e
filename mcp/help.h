/* Help for an agent, which has neither a shell nor the manual. */
#ifndef MCP_HELP_H
#define MCP_HELP_H

#include "catalog.h"

/* Append "\nname (form, default): help" for each of the command's arguments. */
void help_write_arguments(struct cd_job *job, struct cd_buf *out, const struct command *command);
/* The call that lists the arguments of the command with this name. */
const char *help_call(struct cd_job *job, const char *name);
/* A tool's error line (one with CD_HINT_MARK), with a hint that an agent cannot follow replaced. */
const char *help_reword(struct cd_job *job, const char *line);

#endif
