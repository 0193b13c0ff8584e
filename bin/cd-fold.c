/* cd-fold - close or open a foldable phone. */
#include "device/env.h"

struct args {
	const char *posture;
};

static bool
fold(struct cd_job *job, const void *parsed)
{
	const struct args *args = parsed;
	struct cd_display display;
	bool changed;

	return cd_env_fold(job, cd_equal(args->posture, "closed"), &display, &changed) &&
	    cd_emit(job, "posture", CD_STR("posture", args->posture),
	        CD_STR("screen", cd_display_format(job->arena, display)),
	        CD_BOOL("changed", changed));
}

static const struct cd_tool tool = {
	.name = "cd-fold",
	.summary = "switch a foldable profile between its cover and main screens",
	.effect = CD_MUTATING,
	.idempotent = true,
	.args_size = sizeof(struct args),
	.params =
	    (const struct cd_param[]){
	        { "posture", CD_ARG(struct args, posture), .choices = CD_LIST("closed", "open"),
	            .fallback = "closed", .help = "the posture to reach" },
	        { 0 },
	    },
	.devices = &cd_fleet,
	.all_operand = true,
	.each_device = fold,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
