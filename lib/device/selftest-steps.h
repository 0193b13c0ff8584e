/* What cd-doctor --selftest does on a device. */
#ifndef CD_DEVICE_SELFTEST_STEPS_H
#define CD_DEVICE_SELFTEST_STEPS_H

#include "core/core.h"

#define CD_SAMPLE_PACKAGE "dev.crewdeck.notes"

/* A check runs behind cd-proxy with these options, which must log that request so many times. */
struct cd_traffic {
	const char *const *options;
	const char *method, *path;
	int count;
};

/* One run of a tool. Steps in a row with one name make one check, which ends at its first fault. */
struct cd_step {
	const char *check;
	/* The tool and its arguments. SAMPLE_APK stands for that file, SCRATCH/ for a folder, and
	 * PORT at the end of a word for that of the self-test's server. */
	const char *const *argv;
	const char *prints; /* a part of its JSON output */
	const char *never;  /* what must be no part of it */
	/* Of a check's first step: what the check needs, else it is skipped. */
	bool needs_app, needs_root, needs_clone, needs_hinge;
	int min_api;
	/* Also of the first step. */
	const struct cd_traffic *traffic;
	const char *fallback; /* what the tools do without this, which makes a fault a warning */
};

/* Each list ends with { 0 }. The second undoes the first, however far that got. */
extern const struct cd_step cd_selftest_steps[], cd_selftest_cleanup[];

#endif
