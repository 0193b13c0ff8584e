/* Commands in the device's shell. Anything that a user wrote goes through cd_quote. */
#ifndef CD_ADB_SHELL_H
#define CD_ADB_SHELL_H

#include "adb/adb.h"

/* Run a command (up to 64 MiB of output). A status other than 0 is no error. It is sent once: if
 * the connection drops before its status arrives, that is CD_E_CLOSED. */
bool cd_shell(struct cd_job *job, const char *command, struct cd_captured *result);
/* The same for a command that is safe to repeat, which is run again after a dropped connection. */
bool cd_shell_read(struct cd_job *job, const char *command, struct cd_captured *result);
/* As cd_shell, but a status other than 0 is CD_E_COMMAND, quoting the output. `out` may be NULL. */
bool cd_shell_ok(struct cd_job *job, const char *command, const char **out);
/* Fail with CD_E_COMMAND unless the command's status is 0. */
bool cd_shell_succeeded(struct cd_job *job, const char *command, struct cd_captured *result);

/* Run a NULL-terminated list of commands in one round trip, each whatever the one before did.
 * `results` needs room for each; stderr is merged into `out`. */
bool cd_shell_batch(struct cd_job *job, const char *const *commands, struct cd_captured *results);

struct cd_shell_stream {
	/* Called for each piece of stdout (fd 1) or stderr (2). Returning false ends the command:
	 * as a failure if the job holds an error, else quietly with status 0. */
	bool (*output)(struct cd_job *job, void *context, int fd, const char *bytes, size_t len);
	void *context;
	bool has_input; /* copy `input_fd` to the command's stdin */
	int input_fd;
	int status; /* set on return */
};

/* Run a command whose output is endless or large. */
bool cd_shell_stream(struct cd_job *job, const char *command, struct cd_shell_stream *stream);

#endif
