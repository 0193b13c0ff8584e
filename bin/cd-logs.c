/* cd-logs - the end of an app's log, or of the device's. */
#include "device/app.h"
#include "device/logs.h"
#include "device/scan.h"

struct args {
	const char *package, *since, *level, *grep, *from;
	int64_t lines;
	double seconds;
	bool all;
	struct cd_log_filter filter;
};

static bool
check(struct cd_job *job, void *parsed)
{
	struct args *args = parsed;

	args->filter = (struct cd_log_filter){
		.package = args->package,
		.level = *(args->all && !cd_given("level") ? "V" : args->level),
		.grep = args->grep,
		.last = args->seconds > 0 || (args->all && !cd_given("lines"))
		    ? 0
		    : (size_t)args->lines,
		.verbatim = args->all,
		.follow_ms = (int64_t)(args->seconds * 1000),
	};
	if (args->from && (args->since || args->seconds > 0 || cd_given("serial")))
		return cd_fail(job, CD_E_USAGE, NULL,
		    "--from reads a file, so -s, --since and --seconds do not apply");
	return (!args->package || cd_package_check(job, args->package)) &&
	    (!args->since || cd_span_parse(job, args->since, &args->filter.within_ms));
}

static bool
read_device(struct cd_job *job, const void *filter)
{
	return cd_logs_device(job, filter);
}

static bool
run(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	return args->from ? cd_logs_file(job, args->from, &args->filter)
	                  : cd_each_device(job, read_device, &args->filter);
}

static const struct cd_tool tool = {
	.name = "cd-logs",
	.summary = "show the end of an app's log, with repeats folded and stacks shortened",
	.effect = CD_READ_ONLY,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "package", CD_ARG(struct args, package),
	            .help = "the app, running or dead; default all" },
	        { "since", CD_OPT(struct args, since), .value = "SPAN",
	            .help = "only the last 90s, 2m or 1h" },
	        { "level", CD_OPT(struct args, level),
	            .choices = CD_LIST("V", "D", "I", "W", "E", "F"), .fallback = "I",
	            .help = "the lowest level" },
	        { "grep", CD_OPT(struct args, grep), .value = "TEXT",
	            .help = "only lines with this text" },
	        { "lines", CD_OPT(struct args, lines), .letter = 'n', .fallback = "40", .min = 1,
	            .max = 100000, .help = "how many of the last lines" },
	        { "seconds", CD_OPT(struct args, seconds), .min = 0.01, .max = 86400,
	            .help = "show new lines as they come, for this long" },
	        { "all", CD_OPT(struct args, all), .help = "every line at every level, uncut" },
	        { "from", CD_OPT(struct args, from), .value = "FILE", .reads_stdin = true,
	            .help = "read a saved logcat in place of a device" },
	        { 0 },
	    },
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
