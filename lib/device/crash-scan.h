/* Finding crashes in logs, tombstones and ANR traces, line by line and in bounded memory. */
#ifndef CD_DEVICE_CRASH_SCAN_H
#define CD_DEVICE_CRASH_SCAN_H

#include "device/crash.h"

struct cd_crash_scanner;

/* `found` gets each crash in the order of the text; it and its strings last for that call. */
typedef void cd_crash_found(void *context, const struct cd_crash *crash);
struct cd_crash_scanner *cd_crash_scan_start(
    struct cd_arena *arena, cd_crash_found *found, void *context);
/* Whether the line is a log's, or a tombstone or a trace has begun. */
bool cd_crash_scan_line(struct cd_crash_scanner *scanner, const char *text);
/* Hand over the last crashes. */
void cd_crash_scan_end(struct cd_crash_scanner *scanner);

/* All the crashes in a text, which is cut up in the process. */
struct cd_crashes cd_crashes_in(struct cd_arena *arena, char *text);

#endif
