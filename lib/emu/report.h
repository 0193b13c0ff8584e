/* Records about the devices of the fleet. Calls are about job->serial. */
#ifndef CD_EMU_REPORT_H
#define CD_EMU_REPORT_H

#include "emu/device.h"

/* A record's text, with the serial in front even when the call has only one device. */
const char *cd_device_line(const struct cd_job *job, const char *text);

/* Write a `device` record with these further fields. `note` ends its line of text. */
bool cd_device_emit(struct cd_job *job, const struct cd_device *device, const char *state,
    const struct cd_field *more, const char *note);

#endif
