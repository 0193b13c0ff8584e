/* cd-doctor - check that this machine can run a fleet. */
#include "emu/checkup.h"

static bool
examine(struct cd_job *job, const void *parsed)
{
	(void)parsed;
	cd_checkup(job);
	return true;
}

static const struct cd_tool tool = {
	.name = "cd-doctor",
	.summary = "check that this machine can run a fleet, and say what to do if not",
	.effect = CD_READ_ONLY,
	.params = (const struct cd_param[]){ { 0 } },
	.timeout = 300,
	.run = examine,
};

int
main(int argc, char **argv)
{
	return cd_main(&tool, argc, argv);
}
