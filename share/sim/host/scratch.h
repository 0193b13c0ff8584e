/* The scratch folder: a stand-in SDK and home, and the environment that leads to them. */
#ifndef SIM_SCRATCH_H
#define SIM_SCRATCH_H

#include "core/core.h"

struct scratch {
	const char *path;
	/* The adb server's. It starts a range that no other simulator on this machine will use. */
	int port;
};

/* Make it all. `path` is set as soon as there is something to remove. */
bool scratch_make(struct cd_job *job, struct scratch *scratch);
/* Point our own environment, and so every child's, at it. */
void scratch_enter(struct cd_job *job, const struct scratch *scratch, bool real_waits);
/* The socket on which the SDK's emulator reaches the JVM, already listening. */
bool scratch_listen(struct cd_job *job, const struct scratch *scratch, int *fd);
bool scratch_remove(struct cd_job *job, const struct scratch *scratch);

#endif
