/* Why an app died or hung. Calls are about job->serial, and write records. */
#ifndef CD_DEVICE_TRIAGE_H
#define CD_DEVICE_TRIAGE_H

#include "core/core.h"

struct cd_triage {
	const char *package;  /* NULL for every app */
	int64_t within_ms;    /* on a device, only this far back; 0 for all */
	size_t crashes, anrs; /* how many were found */
};

/* The `crash` and `anr` records of a saved log, tombstone or trace. */
bool cd_triage_file(struct cd_job *job, const char *path, struct cd_triage *triage);
/* Those of the device, with ANRs' stacks where its traces can be read, and then `exit` records. */
bool cd_triage_device(struct cd_job *job, struct cd_triage *triage);
/* Save the Java heap of a running app as an hprof file. */
bool cd_heap_dump(struct cd_job *job, const char *package, const char *path);

#endif
