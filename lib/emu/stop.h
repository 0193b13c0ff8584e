/* Stopping devices of ours, and cleaning up after those that died. */
#ifndef CD_EMU_STOP_H
#define CD_EMU_STOP_H

#include "emu/device.h"

/* End the emulator of job->serial, if it has one, with all of its process group. The console is
 * asked only when `booted`: until then the port may belong to somebody else. */
bool cd_emulator_stop(struct cd_job *job, const struct cd_device *device, bool booted);
/* The same, and forget the device. Signals do not interrupt it, and it has time of its own. */
bool cd_device_stop(struct cd_job *job, const struct cd_device *device);
/* Stop a device on the way out of an error, which is kept. */
void cd_device_abandon(const struct cd_job *job, const struct cd_device *device);

/* Clean up after every emulator that died, and every cd-up that was killed; restart the watcher
 * if it was. `swept` (optional) gets their serials. */
bool cd_sweep(struct cd_job *job, struct cd_list *swept);

/* The emulator's output. */
const char *cd_device_log(const struct cd_job *job);

#endif
