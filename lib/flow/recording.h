/* A recording in progress on job->serial: a state file that each screen tool adds to. */
#ifndef CD_FLOW_RECORDING_H
#define CD_FLOW_RECORDING_H

#include "core/core.h"

#define CD_E_NOT_RECORDING CD_CODE("not_recording", CD_NO)

struct cd_recording {
	const char *name, *app;
	const char *folder;     /* where it was started */
	struct cd_list steps;   /* as YAML */
	struct cd_list scrolls; /* ways of the finger, held back until their purpose shows */
	struct cd_list
	    secrets;         /* the fields that were given one, in the order of their variables */
	struct cd_list gaps; /* what was done that a flow cannot say */
	const char *last_id, *last_label; /* of the element that the last step named */
	int lock;
};

/* Lock and read it. False, with no error in the job, if nothing is being recorded. */
bool cd_recording_open(struct cd_job *job, struct cd_recording *recording);
/* Write it back and unlock it. */
bool cd_recording_close(struct cd_job *job, struct cd_recording *recording);
/* Add a step, after any scrolls that were held back. */
void cd_recording_add(struct cd_job *job, struct cd_recording *recording, const char *format, ...)
    CD_PRINTF(3, 4);
/* The variable that stands for a recording's secret at that position: PASSWORD, PASSWORD_2, ... */
const char *cd_recording_variable(struct cd_arena *arena, size_t position);

/* A name must be fit to be a file's; else CD_E_USAGE. */
bool cd_recording_check_name(struct cd_job *job, const char *name);
/* Start the app afresh, with its data erased if `clear`, and begin. With `force`, an existing flow
 * of that name is no error, and nor is a recording in progress, which is dropped. */
bool cd_recording_start(
    struct cd_job *job, const char *name, const char *app, bool clear, bool force);
/* Write the flow, under another name if one is given, and end the recording. A flow that exists is
 * CD_E_REFUSED without `force`, and the recording then goes on. */
bool cd_recording_save(struct cd_job *job, const char *name, bool force);
bool cd_recording_cancel(struct cd_job *job);

#endif
