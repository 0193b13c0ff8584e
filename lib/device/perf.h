/* How fast and how large an app is. Each call writes records. */
#ifndef CD_DEVICE_PERF_H
#define CD_DEVICE_PERF_H

#include "device/app.h"

/* `start`: that many cold starts. An app that dies at start is CD_E_START, after its `crash`. */
bool cd_perf_starts(struct cd_job *job, const struct cd_start *start, size_t runs);
/* `frames` and `memory` of the running app. */
bool cd_perf_running(struct cd_job *job, const char *package);
/* The same from the saved output of `dumpsys gfxinfo PACKAGE`, `dumpsys meminfo PACKAGE` or both.
 */
bool cd_perf_file(struct cd_job *job, const char *path);

#endif
