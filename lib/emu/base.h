/* Base AVDs: one snapshot for each image and spec, from which read-only clones start. */
#ifndef CD_EMU_BASE_H
#define CD_EMU_BASE_H

#include "emu/boot.h"

const char *cd_base_name(struct cd_arena *arena, const struct cd_spec *spec);

struct cd_base_status {
	const char *key;   /* a digest of all that a snapshot depends on, for CI caches */
	const char *parts; /* those things, as lines of the marker */
	const char *stale; /* why the snapshot cannot be used, or NULL if it can */
};

bool cd_base_status(struct cd_job *job, const struct cd_emulator *emulator,
    const struct cd_spec *spec, struct cd_base_status *status);
/* The same for a base that exists. It is not stale merely for being made for another kind of GPU.
 */
bool cd_base_status_of(struct cd_job *job, const struct cd_avd *avd, struct cd_base_status *status);

/* Boot a clone on job->serial, first building the snapshot on that same port if it is stale. A new
 * snapshot counts only once this clone has booted from it. */
bool cd_base_boot_clone(struct cd_job *job, struct cd_boot *boot);

#endif
