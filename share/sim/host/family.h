/* The command that cd-sim runs, and every process that descends from cd-sim. */
#ifndef SIM_FAMILY_H
#define SIM_FAMILY_H

#include "core/core.h"

/* From now on orphans stay our children, and a signal to stop is kept for the command. */
void family_found(void);
/* Run the command and give its wait status. It is killed if it outlasts a signal by 30 s. */
bool family_run(struct cd_job *job, const char *const *argv, int *status);
/* Kill and reap every descendant. */
void family_end(struct cd_job *job);

#endif
