/* Picking values out of what Android's commands print. */
#ifndef CD_DEVICE_SCAN_H
#define CD_DEVICE_SCAN_H

#include "core/core.h"

/* What follows the first `marker`, or NULL. The text may be NULL. */
const char *cd_past(const char *text, const char *marker);
/* A trimmed copy of that, up to one of `ends` or the end of the line; or NULL. */
char *cd_scan_text(struct cd_arena *arena, const char *text, const char *marker, const char *ends);
/* The whole number that follows it, or `otherwise`. */
int64_t cd_scan_int(const char *text, const char *marker, int64_t otherwise);
/* The lines under the first `heading` that are indented further than it, trimmed. */
struct cd_list cd_scan_section(struct cd_arena *arena, const char *dump, const char *heading);

/* Fail with CD_E_UNEXPECTED, quoting what a command printed. */
#define cd_scan_fail(job, command, output) \
	cd_fail((job), CD_E_UNEXPECTED, "cd-doctor", "cannot read the output of %s: \"%.300s\"", \
	    (command), cd_trim((job)->arena, (output)))

/* Prints the device's clock with no new process; cd_scan_clock makes ms of it. */
#define CD_SH_CLOCK "echo $EPOCHREALTIME"
bool cd_scan_clock(struct cd_job *job, const char *output, int64_t *ms);

/* A span that a user gave: "90" or "90s", "2m", "1h". Anything else is CD_E_USAGE. */
bool cd_span_parse(struct cd_job *job, const char *text, int64_t *ms);

/* The device's API level, from our record of it or else from the device. */
bool cd_api_level(struct cd_job *job, int *api);
/* Fail with CD_E_UNSUPPORTED below that level. `what` is "setting an app's locale". */
bool cd_api_require(struct cd_job *job, int least, const char *what);

#endif
