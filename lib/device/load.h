/* A phone that is busy with other things. Calls are about job->serial. */
#ifndef CD_DEVICE_LOAD_H
#define CD_DEVICE_LOAD_H

#include "core/core.h"

/* "off", "low", "mid", "high" */
extern const char *const cd_load_levels[];

/* Bring the device to that level and write a `load` record of what was then measured. Going to
 * "off" removes the filler apps too, unless they are to be kept for next time. With no level it
 * only measures. */
bool cd_load_set(struct cd_job *job, const char *level, bool keep_apps);

#endif
