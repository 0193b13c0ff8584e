/* The variables of a running flow, and the secrets that no output may show. */
#ifndef CD_FLOW_VARIABLES_H
#define CD_FLOW_VARIABLES_H

#include "core/core.h"

/* Start with { .arena = ARENA }. */
struct cd_secrets {
	struct cd_arena *arena;
	struct cd_list names;  /* of variables that the user declared secret */
	struct cd_list values; /* longest first */
};

/* Mask this value from now on, as it is and as it looks in JSON or in a URL. */
void cd_secret_add(struct cd_secrets *secrets, const char *value);
/* The same, if a variable of that name is secret. */
void cd_secret_consider(struct cd_secrets *secrets, const char *name, const char *value);
/* The value of a variable that the user named with --secret. */
bool cd_secret_from_environment(struct cd_job *job, const char *name, const char **value);
/* The text with *** for each secret. NULL stays NULL. */
const char *cd_mask(const struct cd_secrets *secrets, struct cd_arena *arena, const char *text);

struct cd_variable {
	char *name, *value;
};

/* A stack on the heap: later entries hide earlier ones, and a scope ends by cutting it back. */
struct cd_variables {
	struct cd_variable *items;
	size_t count;
	size_t scope; /* where the innermost scope starts */
	struct cd_secrets *secrets;
};

void cd_variable_set(struct cd_variables *variables, const char *name, const char *value);
/* NULL if it is not set. */
const char *cd_variable_get(const struct cd_variables *variables, const char *name);
/* Open a scope, and yield what cd_scope_leave needs to end it. */
size_t cd_scope_enter(struct cd_variables *variables);
void cd_scope_leave(struct cd_variables *variables, size_t outer);
void cd_variables_free(struct cd_variables *variables);

#endif
