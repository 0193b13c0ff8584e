/* Records: all that a tool writes to stdout, as JSON lines or as short text. */
#ifndef CD_RECORD_H
#define CD_RECORD_H

#include "core/job.h"
#include "core/json.h"

/* Write {"type":TYPE,"serial":...,FIELDS}; the serial is the job's, if it has one. Always true.
 * As text a record is "TYPE key=value ...", unless one of its fields is a CD_TEXT. */
#define cd_emit(job, type, ...) cd_emit_fields((job), (type), CD_FIELDS(__VA_ARGS__))
bool cd_emit_fields(const struct cd_job *job, const char *type, const struct cd_field *fields);

/* The record as text: any number of lines, or "" to show nothing. The argument is evaluated only
 * in text mode. Control characters in it are made visible. */
#define CD_TEXT(text) CD_IF(cd_text_mode(), CD_FIELD(TEXT, NULL, .pointer = (text)))
bool cd_text_mode(void);

/* Pass on a record from another tool. `text` is as in CD_TEXT; NULL gives the default. */
void cd_relay(const struct cd_job *job, const struct cd_json *record, const char *text);

/* Write the job's error now and clear it, keeping its status, for work that goes on after one. */
void cd_report_error(struct cd_job *job);
/* The job's error as text: "MESSAGE [CODE]; try: HINT". The mark tells it from progress. */
#define CD_HINT_MARK "]; try: "
const char *cd_error_line(const struct cd_job *job);
/* A line on stderr: "TOOL: [SERIAL: ]message". */
void cd_progress(const struct cd_job *job, const char *format, ...) CD_PRINTF(2, 3);

/* Records are buffered. Core's waits flush them; call this before any other wait. */
void cd_flush(void);

/* For the runner. */
struct cd_output {
	const char *tool;
	bool text;
	bool label_serials; /* start each line of text with its serial */
};
extern struct cd_output cd_output;
void cd_output_raw(const char *bytes, size_t len);
/* Report the error of a job whose body returned `ok`, and return its exit status. */
enum cd_status cd_conclude(struct cd_job *job, bool ok);

#endif
