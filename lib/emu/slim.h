/* Giving back disk space that images and AVDs hold for nothing. */
#ifndef CD_EMU_SLIM_H
#define CD_EMU_SLIM_H

#include "core/core.h"

/* Punch holes in the images that cd-setup installed and in those `named`, drop the snapshots of
 * stale bases, and delete overlays that killed emulators left. Writes a `slimmed` record for each
 * and a `slim` record with the total. CD_E_BUSY while any emulator of this user runs. */
bool cd_slim(struct cd_job *job, struct cd_list named);

/* The files of read-only emulators in the emulator's own temporary folder. */
bool cd_overlays_list(struct cd_job *job, struct cd_list *paths);

#endif
