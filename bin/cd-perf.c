/* cd-perf - measure an app's cold start, jank and memory. */
#include "device/perf.h"

struct args {
	const char *package, *activity, *from;
	struct cd_list extras;
	int64_t runs;
};

static bool
check(struct cd_job *job, void *parsed)
{
	const struct args *args = parsed;

	if (args->from ? args->package || cd_given("serial") : !args->package)
		return cd_fail(
		    job, CD_E_USAGE, NULL, "needs either a package on a device, or --from FILE");
	return args->from ||
	    (cd_package_check(job, args->package) && cd_extras_check(job, args->extras));
}

static bool
measure(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_start start = { args->package, args->activity, args->extras };

	return (!args->runs || cd_perf_starts(job, &start, (size_t)args->runs)) &&
	    cd_perf_running(job, args->package);
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	return args->from ? cd_perf_file(job, args->from) : cd_each_device(job, measure, args);
}

static const struct cd_tool tool = {
	.name = "cd-perf",
	.summary = "measure an app's cold start over several runs, its jank and its memory",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "package", CD_ARG(struct args, package), .help = "the app" },
	        { "extras", CD_ARG(struct args, extras),
	            .help = "after --, intent arguments such as --es KEY VALUE" },
	        { "activity", CD_OPT(struct args, activity), .value = "NAME",
	            .help = "the activity to start, by default the launcher's" },
	        { "runs", CD_OPT(struct args, runs), .fallback = "5", .max = 100,
	            .help = "cold starts to time; 0 leaves the running app as it is" },
	        { "from", CD_OPT(struct args, from), .value = "FILE", .reads_stdin = true,
	            .help = "read a saved dumpsys gfxinfo or meminfo in place of a device" },
	        { 0 },
	    },
	.timeout = 600,
	.devices = &cd_fleet,
	.all_operand = true,
	.check = check,
	.run = run,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
