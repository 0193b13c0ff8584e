/* cd-measure - measure what emulators cost: memory, disk, boot time and idle CPU. */
#include <inttypes.h>

#include "emu/loan.h"
#include "emu/measure.h"

struct args {
	struct cd_list avds, profiles;
	int64_t up, base_port;
	double idle_seconds;
	const char *out;
};

static bool
check(struct cd_job *job, void *parsed)
{
	const struct args *args = parsed;
	int sources =
	    cd_given("serial") + (args->avds.count > 0) + (args->up || args->profiles.count);

	return sources <= 1 || cd_fail(job, CD_E_USAGE, NULL, "give one of -s, --avd and --up");
}

/* The devices are measured side by side, as they would be used. */
static bool
start_devices(struct cd_job *job, const struct args *args, struct cd_list *serials)
{
	for (size_t i = 0; i < args->avds.count || i == 0; i++) {
		struct cd_list argv = { 0 };

		cd_list_add(job->arena, &argv, "--allow-no-helper");
		if (args->avds.count)
			cd_list_add(
			    job->arena, &argv, cd_fmt(job, "--avd=%s", args->avds.items[i]));
		if (args->up)
			cd_list_add(job->arena, &argv, cd_fmt(job, "--count=%" PRId64, args->up));
		if (args->base_port)
			cd_list_add(job->arena, &argv,
			    cd_fmt(job, "--base-port=%" PRId64, args->base_port));
		for (size_t p = 0; p < args->profiles.count; p++)
			cd_list_add(job->arena, &argv,
			    cd_fmt(job, "--profiles=%s", args->profiles.items[p]));
		if (!cd_loan_up(job, argv.items, serials))
			return false;
	}
	return true;
}

static bool
measure(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	bool starts = args->avds.count || args->up || args->profiles.count;
	struct cd_buf copy = { .arena = job->arena };
	struct cd_list serials = { 0 };

	bool ok =
	    (starts ? start_devices(job, args, &serials) : cd_chosen_devices(job, &serials)) &&
	    (serials.count ||
	        cd_fail(job, CD_E_NO_DEVICE, "cd-measure --up 1", "you have no device")) &&
	    cd_measure(job, serials, (int64_t)(args->idle_seconds * 1000), &copy) &&
	    (!args->out || cd_file_write(job, args->out, copy.data, copy.len, 0644));

	if (starts)
		cd_loan_return(job);
	return ok;
}

static const struct cd_tool tool = {
	.name = "cd-measure",
	.summary = "measure the memory, disk, boot time and idle CPU of emulators",
	.effect = CD_MUTATING,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "up", CD_OPT(struct args, up), .value = "N", .min = 1, .max = 128,
	            .help = "start this many clones, measure and stop them" },
	        { "profiles", CD_OPT(struct args, profiles), .commas = true, .value = "NAME",
	            .help = "the profiles of those clones" },
	        { "avd", CD_OPT(struct args, avds), .commas = true, .value = "NAME",
	            .help = "start these AVDs, measure and stop them" },
	        { "idle-seconds", CD_OPT(struct args, idle_seconds), .value = "N", .min = 0.1,
	            .max = 3600, .fallback = "60", .help = "for how long CPU use is watched" },
	        { "out", CD_OPT(struct args, out), .value = "FILE",
	            .help = "also write the records there" },
	        { "base-port", CD_OPT(struct args, base_port), .value = "PORT", .min = 1024,
	            .max = 65000, .help = "first console port to try" },
	        { 0 },
	    },
	.timeout = -1,
	.traps_signals = true,
	.devices = &cd_fleet,
	.all_by_default = true,
	.check = check,
	.run = measure,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
