/* What cd-run and cd-hunt do. */
#ifndef CD_RUN_H
#define CD_RUN_H

#include "run/trial.h"

bool cd_run(struct cd_job *job, const struct cd_run_options *options);
/* The caller has loaded the scenario, and made sure that its server may be hunted on. */
bool cd_hunt(
    struct cd_job *job, const struct cd_run_options *options, struct cd_scenario *scenario);

/* "3 phones (MODEL)" or "1 client". */
const char *cd_describe_devices(const struct cd_rig *rig, size_t count);
/* "1 round", "2 rounds" */
const char *cd_counted(struct cd_arena *arena, size_t count, const char *noun);

/* Make a result that has no doubt yet inconclusive. */
void cd_run_doubt(
    struct cd_rig *rig, struct cd_trial_result *result, const char *message, const char *hint);

/* The files that a run leaves; each may be NULL. */
struct cd_run_files {
	const char *records, *report, *junit;
};

/* End with the devices' `done` records and a verdict with further fields, write the files from the
 * journal, and set the status. */
bool cd_run_conclude(struct cd_rig *rig, const struct cd_trial_result *result,
    const struct cd_field *more, struct cd_run_files files);

#endif
