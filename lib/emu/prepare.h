/* The work of cd-avd on single AVDs. Each call writes the AVD's `avd` record. */
#ifndef CD_EMU_PREPARE_H
#define CD_EMU_PREPARE_H

#include "emu/plan.h"

bool cd_avd_emit(struct cd_job *job, const struct cd_avd *avd);
/* Make a persistent AVD like the clone that the request would start. */
bool cd_avd_create(struct cd_job *job, const char *name, const struct cd_request *request);

/* Build the base that such a clone needs, unless it is good already and `force` is not set. The
 * tool must trap signals. */
bool cd_base_prepare(
    struct cd_job *job, const struct cd_request *request, int base_port, bool force);
/* Only say what that base is called, its key, and whether it is good: a `key` record. */
bool cd_base_key(struct cd_job *job, const struct cd_request *request);

#endif
