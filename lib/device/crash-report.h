/* One report of a crash while its lines arrive. Private to lib/device. */
#ifndef CD_DEVICE_CRASH_REPORT_H
#define CD_DEVICE_CRASH_REPORT_H

#include "device/crash.h"

struct cd_crash_report;
/* Takes a line, trimmed. False once the report has ended. */
typedef bool cd_crash_reader(struct cd_crash_report *report, const char *text);

struct cd_crash_report {
	struct cd_arena arena;
	struct cd_crash crash;
	cd_crash_reader *read; /* NULL once it has ended */
	const char *tag;       /* of its lines; "" in a file that is no log */
	int writer;            /* the pid that logs them */

	struct cd_list stack; /* the frames of the exception or thread that is being read */
	int best_rank;        /* of crash.top_frame: how surely it is the app's own */
	bool in_stack, past_message;
};

cd_crash_reader cd_read_java, cd_read_tombstone, cd_read_anr, cd_read_trace, cd_read_script,
    cd_read_flutter;

/* Set the process, and the package that its name tells. */
void cd_crash_name(struct cd_arena *arena, struct cd_crash *crash, const char *process);
/* Weigh the stack that was being read, and stop reading. */
void cd_crash_report_end(struct cd_crash_report *report);

#endif
