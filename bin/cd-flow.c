/* cd-flow - run Maestro flows, or check them. */
#include "flow/suite.h"

struct args {
	struct cd_flow_choice choice;
	struct cd_suite suite;
	struct cd_list env, secrets;
	bool check, allow_shell, flatten;
	int64_t split, all;
	const char *format, *share;
};

static bool
check_files(struct cd_job *job, const struct args *args)
{
	struct cd_loader loader = cd_loader(job);

	loader.compiles_scripts = true;
	cd_load_everything(&loader, &args->choice);
	cd_script_checker_free(loader.checker);
	return cd_loader_report(job, &loader) &&
	    cd_emit(job, "checked", CD_INT("flows", loader.flow_count),
	        CD_TEXT(cd_fmt(job, "OK: %zu checked", loader.flow_count)));
}

static bool
prepare(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;
	struct cd_suite *suite = &args->suite;
	struct cd_loader loader = cd_loader(job);

	if (args->check)
		return true;
	if (args->split && args->all)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "give --shard-split or --shard-all, not both");
	cd_plan_flows(&loader, &args->choice, &suite->plan);
	if (!suite->settings.output_dir)
		suite->settings.output_dir = suite->plan.output_dir;
	if (!suite->settings.debug_dir)
		suite->settings.debug_dir = suite->settings.output_dir;
	suite->splits = args->split;
	return cd_loader_report(job, &loader) &&
	    (!args->share || cd_suite_take_share(job, suite, args->share)) &&
	    cd_flow_report_choose(job, args->format, &suite->report) &&
	    cd_suite_variables(job, suite, args->env, args->secrets) &&
	    cd_suite_admit(job, suite, args->allow_shell);
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_suite suite = args->suite;

	if (args->check)
		return check_files(job, args);
	return cd_suite_serve(job, &suite, (size_t)(args->split + args->all));
}

#define OPT(field) CD_OPT(struct args, field)

static const struct cd_param params[] = {
	{ "paths", CD_ARG(struct args, choice.paths), .value = "FILE|DIR", .required = true,
	    .help = "flow files, or folders of them" },
	{ "check", OPT(check), .help = "report every problem in the files, with no device" },
	{ "env", OPT(env), .letter = 'e', .value = "NAME=VALUE", .help = "set a variable" },
	{ "secret", OPT(secrets), .value = "NAME", .reads_stdin = true,
	    .help = "take a variable from the environment and mask it; - reads NAME=VALUE lines" },
	{ "include-tags", OPT(choice.include_tags), .value = "TAGS", .commas = true,
	    .help = "run only flows with one of these tags" },
	{ "exclude-tags", OPT(choice.exclude_tags), .value = "TAGS", .commas = true,
	    .help = "leave out flows with one of these tags" },
	{ "config", OPT(choice.config), .value = "FILE", .help = "workspace config" },
	{ "shard-split", OPT(split), .alias = "shards", .value = "N", .min = 1, .max = 1000,
	    .help = "divide the flows among N devices" },
	{ "shard-all", OPT(all), .value = "N", .min = 1, .max = 1000,
	    .help = "run every flow on each of N devices" },
	{ "shard", OPT(share), .value = "I/N",
	    .help = "run only the Ith of N shares, for CI jobs" },
	{ "retries", OPT(suite.settings.retries), .value = "N", .max = 100,
	    .help = "run a failed flow again up to N times; a later pass is flaky" },
	{ "wait-timeout", OPT(suite.settings.wait_ms), .value = "MS", .fallback = "17000",
	    .max = 1e9, .help = "how long to look for an element" },
	{ "condition-timeout", OPT(suite.settings.condition_ms), .value = "MS", .fallback = "7000",
	    .max = 1e9, .help = "the same for conditions and optional steps" },
	{ "flow-timeout", OPT(suite.settings.flow_ms), .value = "MS", .max = 1e9,
	    .help = "fail a flow that takes longer" },
	{ "script-timeout", OPT(suite.settings.script_ms), .value = "MS", .fallback = "10000",
	    .min = 1, .max = 1e9, .help = "how long one script may compute" },
	{ "allow-shell", OPT(allow_shell), .help = "let flows use the shell step" },
	{ "format", OPT(format), .value = "FORMAT", .help = "write a report: junit, html or noop" },
	{ "output", OPT(suite.report.path), .value = "FILE",
	    .help = "the report; report.xml or report.html by default" },
	{ "test-suite-name", OPT(suite.report.suite_name), .value = "NAME",
	    .fallback = "Test Suite", .help = "what the report calls the run" },
	{ "test-output-dir", OPT(suite.settings.output_dir), .value = "DIR",
	    .help = "where screenshots and videos go" },
	{ "debug-output", OPT(suite.settings.debug_dir), .value = "DIR",
	    .help = "where the screenshots of failures go" },
	{ "flatten-debug-output", OPT(flatten),
	    .help = "accepted, since that folder is always flat" },
	{ 0 },
};

static const struct cd_tool tool = {
	.name = "cd-flow",
	.summary = "run Maestro flows or JSON step files on devices, or check them",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params = params,
	.timeout = -1,
	.traps_signals = true,
	.devices = &cd_fleet,
	.check = prepare,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
