/* What cd-doctor looks at on the host. */
#ifndef CD_EMU_CHECKUP_H
#define CD_EMU_CHECKUP_H

#include "core/core.h"

enum cd_finding { CD_FINDING_OK, CD_FINDING_WARN, CD_FINDING_FAIL, CD_FINDING_SKIP };

/* Write a `check` record. A failure makes the exit status 1. `remedy` may be NULL. */
void cd_check_emit(struct cd_job *job, const char *name, enum cd_finding finding,
    const char *detail, const char *remedy);
/* The same for the job's error, which is cleared. */
void cd_check_failed(struct cd_job *job, const char *name);

/* Check the SDK, acceleration, adb, the helper, memory, disk and leftovers, whatever each finds. */
void cd_checkup(struct cd_job *job);

#endif
