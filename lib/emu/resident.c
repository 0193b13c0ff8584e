#include "emu/resident.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MS = 5, KILL_MS = 10000 };

/* exec keeps the pid and the start time that were recorded. */
#define GATE "read -r go && exec \"$@\" </dev/null"

/* The lock lasts as long as any process has the log as its output. */
static bool
open_log(struct cd_job *job, const char *path, int *fd)
{
	unlink(path);
	*fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	if (*fd < 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot write %s", path);
	flock(*fd, LOCK_EX);
	return true;
}

static bool
log_is_held(const char *path)
{
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	bool held = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;

	cd_close(&fd);
	return held;
}

bool
cd_resident_start(struct cd_job *job, const struct cd_resident *resident)
{
	struct cd_list argv = { 0 };
	struct cd_process process;
	struct cd_child child;

	cd_list_add_all(job->arena, &argv, CD_LIST("/bin/sh", "-c", GATE, "sh"));
	cd_list_add_all(job->arena, &argv, resident->argv);
	struct cd_command command = { argv.items, resident->env, .dir = "/", .in = CD_STDIO_PIPE,
		.out = resident->log ? CD_STDIO_FD : CD_STDIO_NULL, .err = CD_STDIO_STDOUT,
		.fd = -1, .own_session = true, .resident = true };
	if (resident->log && !open_log(job, resident->log, &command.fd))
		return false;
	bool spawned = cd_spawn(job, &command, &child);
	cd_close(&command.fd);
	if (!spawned)
		return false;

	bool ok = (cd_process_find(child.pid, &process) ||
	              cd_fail(job, CD_E_SYSTEM, "cd-doctor", "/bin/sh ended at once")) &&
	    resident->record(job, process, resident->context) &&
	    cd_write_all(job, child.in, "\n", 1);
	cd_close(&child.in);
	if (!ok)
		cd_child_stop(&child, 0);
	return ok;
}

static bool
await_end(const struct cd_job *job, struct cd_process process, int64_t ms)
{
	struct cd_job wait = cd_within(job, ms);

	while (cd_process_alive(process))
		if (!cd_pause(&wait, POLL_MS))
			return false;
	return true;
}

bool
cd_resident_reap(struct cd_job *job, struct cd_process process, const char *log, int64_t grace_ms)
{
	struct cd_process successor;

	if (process.pid <= 1)
		return true;
	/* A number is not reused while a group bears it. So the group is ours if we have just seen
	 * its leader, or if nobody has that pid and something of ours still writes to the log. */
	bool seen = cd_process_alive(process);
	if (seen && !await_end(job, process, grace_ms)) {
		if (cd_failed_with(job, CD_E_INTERRUPTED))
			return false;
		cd_clear_error(job);
		cd_process_signal(process, SIGKILL, true);
		if (!await_end(job, process, KILL_MS))
			return cd_fail_during(job, "ending process %d", (int)process.pid);
	}
	if (cd_process_find(process.pid, &successor))
		return true;
	if (seen || log_is_held(log))
		kill(-process.pid, SIGKILL);
	waitpid(process.pid, NULL, WNOHANG);
	return true;
}
