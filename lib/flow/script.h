/* JavaScript in flows, on QuickJS. Scripts reach the outside only through `http` and `console`. */
#ifndef CD_FLOW_SCRIPT_H
#define CD_FLOW_SCRIPT_H

#include "flow/variables.h"

#define CD_E_SCRIPT CD_CODE("script_error", CD_NO)

/* The scripts of one flow. The engine starts with the first one that needs it. */
struct cd_scripts {
	struct cd_variables variables;
	char *copied_text;  /* maestro.copiedText; on the heap, or NULL */
	int64_t time_limit; /* ms of computing for one evaluation; waiting for `http` is extra */
	void (*log)(void *context, const char *line);
	void *log_context;
	struct cd_engine *engine;
};

/* Run source text and yield its value as a string. `file` is what errors call it and what paths
 * are relative to, or NULL for an expression. */
bool cd_script_run(struct cd_job *job, struct cd_scripts *scripts, const char *source,
    const char *file, const char **value);
/* The value of the body of a ${...}. The name of a variable needs no engine. */
bool cd_script_value(
    struct cd_job *job, struct cd_scripts *scripts, const char *body, const char **value);
/* Replace each ${...} by its value. */
bool cd_script_expand(
    struct cd_job *job, struct cd_scripts *scripts, const char *text, const char **expanded);
/* Maestro's test of a string for truth. */
bool cd_script_truth(struct cd_arena *arena, const char *value);

void cd_script_set_copied(struct cd_scripts *scripts, const char *text);
void cd_scripts_free(struct cd_scripts *scripts);

/* What is wrong with a script and on which line, or NULL. Neither runs it. `*checker` starts as
 * NULL and is freed with cd_script_checker_free. */
struct cd_script_checker;
const char *cd_script_unsupported(struct cd_arena *arena, const char *source, unsigned *line);
const char *cd_script_syntax_error(
    struct cd_arena *arena, struct cd_script_checker **checker, const char *source, unsigned *line);
void cd_script_checker_free(struct cd_script_checker *checker);

#endif
