/* What cd-doctor --selftest does on a device. */
#ifndef CD_DEVICE_SELFTEST_STEPS_H
#define CD_DEVICE_SELFTEST_STEPS_H

#include "core/core.h"

#define CD_SAMPLE_PACKAGE "dev.crewdeck.notes"

/* One run of a tool. Steps in a row with one name make one check, which ends at its first fault. */
struct cd_step {
	const char *check;
	/* The tool and its arguments. SAMPLE_APK stands for that file, and SCRATCH/ for a folder.
	 */
	const char *const *argv;
	const char *prints; /* a part of its JSON output */
	const char *never;  /* what must be no part of it */
	/* Of a check's first step: what the check needs, else it is skipped. */
	bool needs_app, needs_root, needs_clone, needs_hinge;
	int min_api;
};

/* Each list ends with { 0 }. The second undoes the first, however far that got. */
extern const struct cd_step cd_selftest_steps[], cd_selftest_cleanup[];

#endif
