/* Processes that outlive the tool that starts them: emulators and the idle watcher. */
#ifndef CD_EMU_RESIDENT_H
#define CD_EMU_RESIDENT_H

#include "core/core.h"

struct cd_resident {
	const char *const *argv;
	const char *const *env; /* as in struct cd_command */
	const char *log;        /* takes its output; NULL discards it */
	/* Put the process on record. It runs its program only once this has succeeded, so that no
	 * kill of ours can leave it running unknown. */
	bool (*record)(struct cd_job *job, struct cd_process process, void *context);
	void *context;
};

/* Start it as the leader of a new session, off the caller's pipes and working directory. */
bool cd_resident_start(struct cd_job *job, const struct cd_resident *resident);

/* Give a resident `grace_ms` to end, then kill all that is left of its process group, and nothing
 * else. `log` is the one it was started with. */
bool cd_resident_reap(
    struct cd_job *job, struct cd_process process, const char *log, int64_t grace_ms);

#endif
