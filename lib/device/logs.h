/* A log cut down to what is worth reading. Each call writes `log` records and then `logs`. */
#ifndef CD_DEVICE_LOGS_H
#define CD_DEVICE_LOGS_H

#include "core/core.h"

struct cd_log_filter {
	const char *package; /* its processes, and the system's warnings about it; NULL for all */
	char level;          /* the lowest, of VDIWEF */
	const char *grep;    /* text in the tag or the message, in any letter case; or NULL */
	size_t last;         /* keep only this many lines; 0 for all */
	bool verbatim;       /* fold no repeats, and cut no stack or message short */
	int64_t within_ms;   /* on a device, only this far back; 0 for all */
	int64_t follow_ms;   /* on a device, go on for this long; what is past needs within_ms */
};

bool cd_logs_file(struct cd_job *job, const char *path, const struct cd_log_filter *filter);
bool cd_logs_device(struct cd_job *job, const struct cd_log_filter *filter);

#endif
