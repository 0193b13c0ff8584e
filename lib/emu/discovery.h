/* The files in which running emulators announce themselves, whoever started them. */
#ifndef CD_EMU_DISCOVERY_H
#define CD_EMU_DISCOVERY_H

#include "adb/adb.h"

struct cd_announced {
	const char *serial;
	const char *avd;
	pid_t pid;
};

/* This user's emulators that are still running. Opens no connection. */
bool cd_discover(struct cd_job *job, struct cd_announced **emulators, size_t *count);

/* As cd_adb_devices, but an emulator that has just ended, which adb lists as offline for a moment
 * longer, is given time to go. */
bool cd_attached_devices(struct cd_job *job, struct cd_adb_device **devices, size_t *count);

enum cd_presence { CD_LAUNCHED, CD_LAUNCHED_OR_DUE };

/* The serials on which an AVD runs, by those files and by our records. */
bool cd_avd_serials(
    struct cd_job *job, const char *avd, enum cd_presence presence, struct cd_list *serials);

#endif
