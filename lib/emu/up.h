/* Starting a planned fleet. */
#ifndef CD_EMU_UP_H
#define CD_EMU_UP_H

#include "emu/claim.h"

struct cd_up {
	struct cd_claim claim;
	/* The last steps of readiness, which belong to layers above this one. Optional. */
	bool (*finish)(struct cd_job *job, const void *context);
	/* Called for each device as it becomes ready, in that device's process. */
	bool (*ready)(struct cd_job *job, const void *context, const struct cd_planned *planned);
	const void *context;
};

/* Start the devices side by side. One that fails, or is interrupted, is removed again and takes no
 * other with it. The tool must trap signals. */
bool cd_up(struct cd_job *job, struct cd_up *up);

#endif
