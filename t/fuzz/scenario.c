/* Scenarios and schedules: read, never run. */
#include "lib/fuzz.h"
#include "run/schedule.h"

void
fuzz(struct cd_job *job, const char *data, size_t len)
{
	const char *path = fuzz_file(job, "scenario.json", data, len);
	struct cd_scenario scenario;
	struct cd_schedule schedule;

	cd_scenario_load(job, &(struct cd_run_options){ .scenario = path }, &scenario);
	cd_schedule_read(job, &(struct cd_run_options){ .replay = path }, &scenario, &schedule);
}
