/* The programs beside cd-mcp, as their --describe presents them. */
#ifndef MCP_CATALOG_H
#define MCP_CATALOG_H

#include "core/core.h"

struct command {
	const char *name; /* "tap" for cd-tap */
	const char *program;
	const struct cd_json *declaration;
};

/* Find the named commands, or all of them for NULL. Names that are no command are left out. */
bool catalog_find(
    struct cd_job *job, const char *const *names, struct command **found, size_t *count);
/* Find one, written as "tap", "cd-tap" or "cd_tap"; an unknown one is CD_E_USAGE. */
bool catalog_get(struct cd_job *job, const char *name, struct command *command);

/* The schema of one of its parameters, or NULL. */
const struct cd_json *command_property(const struct command *command, const char *name);
bool command_has_effect(const struct command *command, const char *effect);

#endif
