/* A tool with one parameter of each kind and a roster that comes from the environment, for testing
 * the runner without a device. Each device runs the script given, with $1 set to its serial. */
#include "adb/adb.h"

struct args {
	const char *script, *mode, *input, *host, *time;
	struct cd_list words, tags;
	int64_t count;
	double ratio;
	bool loud;
};

static bool
resolve(struct cd_job *job, const char *name, const char **serial)
{
	*serial = name;
	return cd_admit(job, name);
}

static bool
listed(struct cd_job *job, const char *variable, struct cd_list *serials)
{
	const char *names = cd_env(variable) ? cd_env(variable) : "";

	cd_list_add_all(job->arena, serials, cd_split(job->arena, names, " ").items);
	return true;
}

static bool
owned(struct cd_job *job, struct cd_list *serials)
{
	return listed(job, "OWNED", serials);
}

static bool
unowned(struct cd_job *job, struct cd_list *serials)
{
	return listed(job, "UNOWNED", serials);
}

static bool
work(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_command script = { CD_LIST("sh", "-c", args->script, "sh", job->serial),
		.own_session = true };
	struct cd_captured result;
	char time[CD_ISO_SIZE];
	int64_t wall;

	if (!cd_iso_parse(args->time, strlen(args->time), &wall))
		return cd_fail(job, CD_E_USAGE, NULL, "bad time");
	if (!cd_capture(job, &script, NULL, &result))
		return false;
	if (result.status)
		return cd_fail(job, CD_CODE("script", (enum cd_status)result.status), "cd-ls", "%s",
		    result.out.data);
	return cd_emit(job, "seen", CD_STR("mode", args->mode), CD_INT("count", args->count),
	    CD_NUM("ratio", args->ratio), CD_FLAG("loud", args->loud),
	    CD_STRS("words", args->words.items), CD_STRS("tags", args->tags.items),
	    CD_STR("out", result.out.data),
	    CD_IF(cd_given("time"),
	        CD_OBJ("time", CD_INT("ms", wall), CD_STR("iso", cd_iso_format(time, wall)))),
	    CD_IF(args->loud, CD_TEXT(result.out.data)));
}

static const struct cd_tool tool = {
	.name = "contract",
	.summary = "show what the runner passes to a tool",
	.effect = CD_READ_ONLY,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "words", CD_ARG(struct args, words), .help = "anything" },
	        { "script", CD_OPT(struct args, script), .fallback = ":", .help = "what to run" },
	        { "mode", CD_OPT(struct args, mode), .choices = CD_LIST("on", "off"),
	            .help = "a choice" },
	        { "count", CD_OPT(struct args, count), .letter = 'n', .min = -5, .max = 5,
	            .fallback = "1", .help = "a whole number" },
	        { "ratio", CD_OPT(struct args, ratio), .help = "a number" },
	        { "tags", CD_OPT(struct args, tags), .alias = "tag", .commas = true,
	            .help = "a list" },
	        { "loud", CD_OPT(struct args, loud),
	            .help = "show the script's output as the text" },
	        { "input", CD_OPT(struct args, input), .reads_stdin = true, .help = "a file" },
	        { "host", CD_OPT(struct args, host), .runs_host = true, .help = "a host command" },
	        { "time", CD_OPT(struct args, time), .fallback = "1970-01-01T00:00:00Z",
	            .help = "a time" },
	        { 0 },
	    },
	.traps_signals = true,
	.devices = &(const struct cd_roster){ resolve, owned, unowned },
	.each_device = work,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
