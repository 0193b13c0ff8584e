/* Crashes and ANRs, as logcat tells of them. */
#ifndef CD_DEVICE_CRASH_H
#define CD_DEVICE_CRASH_H

#include "core/core.h"

enum cd_crash_kind {
	CD_CRASH_JAVA,
	CD_CRASH_NATIVE,
	CD_CRASH_REACT_NATIVE,
	CD_CRASH_FLUTTER,
	CD_CRASH_ANR,
};

/* What the log does not say is NULL or 0. */
struct cd_crash {
	enum cd_crash_kind kind;
	bool fatal; /* false for a script error that the process may have survived */
	const char *package, *process, *thread;
	int pid;
	const char *time; /* as logged; ISO 8601 when read from a device */
	const char
	    *exception;    /* "java.lang.IllegalStateException: ...", a signal, an ANR's reason */
	const char *cause; /* the innermost "Caused by", or an abort message */
	const char *top_frame; /* the first in the app's own code, else the first of all */
	struct cd_list frames; /* innermost first, of the exception that holds top_frame */
};

struct cd_crashes {
	struct cd_crash *items;
	size_t count;
};

/* The device's wall clock in ms. */
bool cd_device_clock(struct cd_job *job, int64_t *now);
/* Every app's crashes and ANRs from that time of the device's clock on (0 for all that the log
 * holds), oldest first, in one round trip that carries only their lines. */
bool cd_crashes_since(struct cd_job *job, int64_t since, struct cd_crashes *crashes);
/* Write a `crash` or `anr` record, with its top frames as text. */
void cd_crash_emit(const struct cd_job *job, const struct cd_crash *crash);

#endif
