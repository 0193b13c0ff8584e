/* cd-act - let a model work towards a goal by picking among numbered options. */
#include "flow/act.h"

struct args {
	struct cd_goal goal;
	struct cd_model model;
	struct cd_list secrets;
	int64_t max_steps;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	return cd_goal_prepare(job, &args->goal, args->secrets) &&
	    cd_model_configure(job, &args->model);
}

static bool
act(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_model model = args->model;

	return cd_act(job, &args->goal, &model, (size_t)args->max_steps);
}

static const struct cd_param params[] = {
	{ "goal", CD_ARG(struct args, goal.text), .required = true,
	    .help = "what to achieve, in plain words" },
	{ "text", CD_OPT(struct args, goal.texts), .value = "VALUE",
	    .help = "a text that may be typed" },
	{ "secret", CD_OPT(struct args, secrets), .value = "NAME",
	    .help = "a variable of the environment that may be typed, unseen by the model" },
	{ "app", CD_OPT(struct args, goal.apps), .value = "PACKAGE",
	    .help = "an app that may be opened" },
	{ "max-steps", CD_OPT(struct args, max_steps), .value = "N", .fallback = "32", .min = 1,
	    .max = 200, .help = "give up after so many moves" },
	{ "api", CD_OPT(struct args, model.api), .value = "API",
	    .choices = CD_LIST("typesafe", "openai"),
	    .help = "the protocol that the model's server speaks" },
	/* The key goes wherever this points, so an MCP client may not choose it unasked. */
	{ "url", CD_OPT(struct args, model.url), .value = "URL", .runs_host = true,
	    .help = "the model's server" },
	{ "model", CD_OPT(struct args, model.name), .value = "NAME", .help = "the model" },
	{ "answer-timeout", CD_OPT(struct args, model.wait_ms), .value = "MS", .fallback = "20000",
	    .min = 1, .max = 1e9, .help = "how long one answer may take" },
	{ 0 },
};

static const struct cd_tool tool = {
	.name = "cd-act",
	.summary = "reach a goal on the screen, with a model picking each move",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params = params,
	.timeout = 600,
	.traps_signals = true,
	.devices = &cd_fleet,
	.check = check,
	.each_device = act,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
