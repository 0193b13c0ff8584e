/* What is settled before the first step of a suite. */
#include <unistd.h>

#include "flow/suite.h"

extern char **environ;

static bool
add_assignment(struct cd_job *job, struct cd_suite *suite, const char *assignment, bool secret)
{
	size_t len = strcspn(assignment, "=");

	/* The text is not quoted, since it may be a secret that lacks its name. */
	if (!len || !assignment[len])
		return cd_fail(job, CD_E_USAGE, NULL, "a variable is given as NAME=VALUE");
	cd_list_add(job->arena, &suite->variables, cd_strdup(job->arena, assignment));
	if (secret)
		cd_list_add(
		    job->arena, &suite->secret_names, cd_strndup(job->arena, assignment, len));
	return true;
}

static bool
read_secrets(struct cd_job *job, struct cd_suite *suite)
{
	struct cd_buf text = { .arena = job->arena };

	if (!cd_file_read_text(job, "-", CD_MIB, &text))
		return false;
	struct cd_list lines = cd_split(job->arena, cd_buf_str(&text), "\r\n");
	for (size_t i = 0; i < lines.count; i++)
		if (*cd_trim(job->arena, lines.items[i]) && lines.items[i][0] != '#' &&
		    !add_assignment(job, suite, lines.items[i], true))
			return cd_fail_during(job, "stdin");
	return true;
}

static bool
add_secret(struct cd_job *job, struct cd_suite *suite, const char *name)
{
	const char *prefix = cd_fmt(job, "%s=", name), *value;

	if (cd_equal(name, "-"))
		return read_secrets(job, suite);
	cd_list_add(job->arena, &suite->secret_names, name);
	for (size_t i = 0; i < suite->variables.count; i++)
		if (cd_after(suite->variables.items[i], prefix))
			return true;
	return cd_secret_from_environment(job, name, &value) &&
	    add_assignment(job, suite, cd_fmt(job, "%s%s", prefix, value), false);
}

bool
cd_suite_variables(
    struct cd_job *job, struct cd_suite *suite, struct cd_list assignments, struct cd_list secrets)
{
	for (char **entry = environ; *entry; entry++)
		if (cd_after(*entry, "MAESTRO_") && strchr(*entry, '=') && strchr(*entry, '=')[1])
			cd_list_add(job->arena, &suite->variables, *entry);
	for (size_t i = 0; i < assignments.count; i++)
		if (!add_assignment(job, suite, assignments.items[i], false))
			return false;
	for (size_t i = 0; i < secrets.count; i++)
		if (!add_secret(job, suite, secrets.items[i]))
			return false;
	return true;
}

bool
cd_suite_take_share(struct cd_job *job, struct cd_suite *suite, const char *text)
{
	struct cd_list parts = cd_split(job->arena, text, "/");
	struct cd_plan *plan = &suite->plan;
	int64_t share, shares;
	size_t kept = 0;

	if (parts.count != 2 || !cd_parse_int(parts.items[0], &share) ||
	    !cd_parse_int(parts.items[1], &shares) || share < 1 || share > shares)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "--shard is I/N with I from 1 to N, not \"%s\"", text);
	suite->share = (size_t)share;
	suite->shares = (size_t)shares;
	for (size_t i = 0; i < plan->count; i++)
		if (cd_plan_shard(plan, i, suite->shares) + 1 == suite->share)
			plan->flows[kept++] = plan->flows[i];
	plan->count = kept;
	plan->ordered = share == 1 ? plan->ordered : 0;
	return true;
}

struct admission {
	struct cd_job *job;
	bool allow_shell;
};

static bool
admit_step(void *context, const struct cd_step *step)
{
	struct admission *admission = context;
	struct cd_job *job = admission->job;

	if (!cd_equal(step->command->name, "shell"))
		return true;
	const char *where =
	    cd_fmt(job, "the shell step at %s:%u", step->place.file, step->place.line);
	if (!admission->allow_shell)
		return cd_fail(
		    job, CD_E_REFUSED, "cd-flow --allow-shell", "%s needs --allow-shell", where);
	return !cd_yaml_flag(step->args, "host", false) || cd_may_exec(job, where);
}

bool
cd_suite_admit(struct cd_job *job, const struct cd_suite *suite, bool allow_shell)
{
	struct admission admission = { job, allow_shell };

	return cd_flow_walk(
	    job->arena, suite->plan.flows, suite->plan.count, admit_step, &admission);
}

static const char *
problem_line(struct cd_job *job, const struct cd_problem *problem)
{
	struct cd_position place = problem->place;

	return cd_fmt(job, "%s:%u:%u: %s", place.file, place.line, place.column, problem->message);
}

static void
emit_all(
    struct cd_job *job, const char *type, const struct cd_problems *problems, const char *prefix)
{
	for (const struct cd_problem *problem = problems->items;
	     problem && problem < problems->items + problems->count; problem++)
		cd_emit(job, type, CD_STR("file", problem->place.file),
		    CD_INT("line", problem->place.line), CD_INT("column", problem->place.column),
		    CD_STR("message", problem->message),
		    CD_TEXT(prefix ? cd_fmt(job, "%s%s", prefix, problem_line(job, problem)) : ""));
}

bool
cd_loader_report(struct cd_job *job, const struct cd_loader *loader)
{
	const struct cd_problems *problems = &loader->problems;

	emit_all(job, "notice", &loader->notices, "notice: ");
	/* As text, a single problem is shown once: as the error. */
	emit_all(job, "problem", problems, problems->count > 1 ? "" : NULL);
	return !problems->count ||
	    cd_fail(job, CD_E_INPUT, "man crewdeck-flow", "%s%s",
	        problem_line(job, problems->items),
	        problems->count > 1 ? cd_fmt(job, " (and %zu more)", problems->count - 1) : "");
}
