/* cd-load - make a phone as busy as one in daily use. */
#include "device/load.h"

struct args {
	const char *level;
	bool keep_apps;
};

static bool
load(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;

	return cd_load_set(job, args->level, args->keep_apps);
}

static const struct cd_tool tool = {
	.name = "cd-load",
	.summary =
	    "load a phone with other apps, processes, alarms, jobs, and use of memory and CPU",
	.effect = CD_MUTATING,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "level", CD_ARG(struct args, level), .choices = cd_load_levels,
	            .help = "the level to reach; without one the phone is only measured" },
	        { "keep-apps", CD_OPT(struct args, keep_apps),
	            .help = "leave filler apps installed that the level does not need" },
	        { 0 },
	    },
	.timeout = 900,
	.devices = &cd_fleet,
	.all_operand = true,
	.each_device = load,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
