/* The lines of a log, in the formats threadtime, time, brief and long, with or without year,
 * zone, epoch and uid, and as Android Studio copies them. */
#ifndef CD_DEVICE_LOGCAT_H
#define CD_DEVICE_LOGCAT_H

#include "core/core.h"

enum { CD_LOG_TIME_SIZE = 48, CD_LOG_TAG_SIZE = 64 };

/* Keep one across the lines of a log, zeroed at first: in some formats one header serves many. */
struct cd_log_line {
	char time[CD_LOG_TIME_SIZE]; /* as logged, or "" */
	char tag[CD_LOG_TAG_SIZE];
	char level; /* one of VDIWEF, or 0 for a line that is no part of an entry */
	int pid, tid;
	const char *message; /* into the text; NULL for a header on a line of its own */
	bool continues;      /* lines without a header belong to this entry */
};

void cd_log_parse(const char *text, struct cd_log_line *line);
/* The line's time: ISO 8601 if it was logged as an epoch, else as logged; NULL if it has none. */
const char *cd_log_time(struct cd_arena *arena, const struct cd_log_line *line);
/* Whether it says that a process was started, and which. The name is `len` bytes long. */
bool cd_log_process_start(const struct cd_log_line *line, int *pid, const char **name, size_t *len);

/* Takes a line, and says whether it was of a form that it knows. */
typedef bool cd_log_reader(void *context, const char *text);
/* Give it each line of a saved file, without colour codes. A file that has text, of which it knew
 * none, is CD_E_INPUT; `kinds` is what the file should have been: "a logcat". */
bool cd_log_read_file(
    struct cd_job *job, const char *path, const char *kinds, cd_log_reader *read, void *context);

/* A logcat command that prints threadtime lines with epochs from that device time on (0: all). */
const char *cd_logcat_command(struct cd_arena *arena, int64_t since, const char *arguments);
/* Cut the next line off a text, in place. NULL at its end. */
char *cd_next_line(char **text);

#endif
