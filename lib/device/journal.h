/* The files that hold the record of changes. Private to lib/device. */
#ifndef CD_DEVICE_JOURNAL_H
#define CD_DEVICE_JOURNAL_H

#include "device/change.h"

/* Between the parts of one command's output. */
#define SEPARATOR "\036"

/* A shell command that writes the knob's entry unless there is one. `reply` is the console's
 * answer to its `read`, for a knob that is read there. */
const char *cd_journal_writer(
    struct cd_arena *arena, const struct cd_knob *knob, const char *reply);

/* Whether the value that was read is the one that the change wants. */
bool cd_change_shows(const struct cd_change *change, const char *read);
/* cd_changes_make, or the same off the record. */
bool cd_changes_apply(
    struct cd_job *job, const struct cd_change *changes, size_t count, bool record);

#endif
