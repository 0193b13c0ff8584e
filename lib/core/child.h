/* Child programs, started from an argv and never through a shell. */
#ifndef CD_CHILD_H
#define CD_CHILD_H

#include <sys/types.h>

#include "core/buf.h"
#include "core/job.h"

enum cd_stdio {
	CD_STDIO_NULL,
	CD_STDIO_PIPE, /* the other end is in struct cd_child */
	CD_STDIO_INHERIT,
	CD_STDIO_FD,     /* the command's `fd` */
	CD_STDIO_STDOUT, /* for stderr: wherever the child's stdout goes */
};

struct cd_command {
	const char *const *argv; /* argv[0] is sought on PATH unless it has a slash */
	const char *const *env;  /* changes: "NAME=value" sets, "NAME" unsets */
	const char *dir;
	enum cd_stdio in, out, err;
	int fd;
	/* Lead a new session: off the terminal's signals, and stopped as a whole group. */
	bool own_session;
	/* Outlive us. Any other child gets SIGTERM if we are killed (on Linux). */
	bool resident;
};

struct cd_child {
	pid_t pid;        /* 0 once it has been reaped */
	int in, out, err; /* our ends of its pipes, or -1 */
	int status;       /* once reaped: its exit status, or 128 + the signal */
	bool own_session;
};

/* fork(2) for a child that gets SIGTERM if we are killed, and traps signals of its own or not. */
pid_t cd_fork(bool trap_signals, bool resident);

/* The child gets no descriptor but its three. One that cannot be run is CD_E_SYSTEM. */
bool cd_spawn(struct cd_job *job, const struct cd_command *command, struct cd_child *child);
/* Whether it has ended, without waiting. */
bool cd_child_ended(struct cd_child *child);
bool cd_child_wait(struct cd_job *job, struct cd_child *child);
/* End it if it runs (SIGTERM, then SIGKILL after `grace_ms`), reap it and close its pipes. */
void cd_child_stop(struct cd_child *child, int64_t grace_ms);

struct cd_captured {
	struct cd_buf out, err;
	int status;
};

/* Run to the end, with `input` (or nothing) on stdin and up to 64 MiB of output kept. Of the
 * command's stdio only `err` counts: left unset, stderr is kept too. A status other than 0 is no
 * error; the deadline or a signal is one, and stops the child. */
bool cd_capture(struct cd_job *job, const struct cd_command *command, const char *input,
    struct cd_captured *result);

/* Whether a program of that name can be run, and where it is. */
const char *cd_find_program(struct cd_arena *arena, const char *name);

#endif
