/* The traffic log: records for a file and for stdout. See crewdeck-log(5). */
#ifndef CD_HTTP_LOG_H
#define CD_HTTP_LOG_H

#include "http/body.h"
#include "http/fault.h"

enum { CD_LOG_VERSION = 1 };

#define CD_E_LOG_EXISTS CD_CODE("log_exists", CD_USAGE)

/* What a request's record holds besides its heads. */
struct cd_entry {
	int64_t wall, ms;
	const char *device, *method, *path;
	const char *host; /* NULL for the target's traffic */
	int64_t seq, sent_seq, end_seq, copy_of;
	int status, client_status;
	const char *error;
	bool cut, unsent, tls;
	struct cd_plan plan;
};

struct cd_log {
	struct cd_masker masker;
	bool quiet; /* stdout gets no request records */
	bool mute;  /* nor any others */
	int64_t seq;
	int64_t requests, passed;

	/* Private. */
	const struct cd_job *job;
	const char *path;
	int fd;
	int write_error;
	struct cd_buf unwritten;
	struct cd_arena scratch, totals;
	struct cd_undecoded *undecoded;
	size_t undecoded_count;
};

/* Make ready for the first cd_log_open. The job must outlive the log. */
bool cd_log_init(struct cd_job *job, struct cd_log *log);
/* Start from nothing, with a file if `path` is not NULL. One that holds something is
 * CD_E_LOG_EXISTS unless `overwrite`; one that another proxy is writing is CD_E_BUSY. */
bool cd_log_open(struct cd_job *job, struct cd_log *log, const char *path, bool overwrite);
/* Write the `end` record and close the file. Fails if any of it could not be written. */
bool cd_log_close(struct cd_job *job, struct cd_log *log, const struct cd_faults *faults);
/* Pass what has been added to the kernel. False once a write has failed. */
bool cd_log_flush(struct cd_log *log);

/* Add {"type":TYPE,"t":now,FIELDS}. */
void cd_log_record(struct cd_log *log, const char *type, const struct cd_field *fields);
/* Add a `fault` record for each fault in the entry's plan. */
void cd_log_faults(struct cd_log *log, const struct cd_entry *entry);
void cd_log_undecoded(
    struct cd_log *log, const char *device, const char *host, const char *cause, const char *error);

/* One direction of an exchange. */
struct cd_logged_message {
	const struct cd_head *head; /* NULL if there was none */
	struct cd_body_notes *body;
};

/* The messages are not looked at for another host's traffic. */
void cd_log_request(struct cd_log *log, const struct cd_entry *entry,
    struct cd_logged_message request, struct cd_logged_message response);

/* Write a saved log's records to stdout; only those of one type, unless `only` is NULL. */
bool cd_log_print(struct cd_job *job, const char *path, const char *only);

#endif
