#include "http/resident.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "http/mask.h"
#include <openssl/evp.h>

enum { STATE_VERSION = 1, POLL_MS = 5, INHERITED_FDS = 256 };

static int parent_fd = -1;

/* The caller's state file with that ending. */
static const char *
own_name(struct cd_job *job, const char *ending)
{
	const char *owner = cd_owner(job->arena);
	EVP_MD_CTX *digest = NULL;
	char hash[CD_HASH_SIZE];

	cd_hash_begin(&digest);
	EVP_DigestUpdate(digest, owner, strlen(owner));
	cd_hash_end(digest, hash);
	EVP_MD_CTX_free(digest);
	return cd_fmt(job, "proxy/%s%s", hash, ending);
}

static bool
load(struct cd_job *job, struct cd_process *process, const char **log)
{
	const struct cd_json *root;

	if (!cd_state_read(job, own_name(job, ".json"), STATE_VERSION, &root))
		return false;
	*process = (struct cd_process){ (pid_t)cd_json_get_int(root, "pid", 0),
		cd_json_get_int(root, "start", 0) };
	*log = cd_json_get_string(job->arena, root, "log");
	return true;
}

static bool
become_resident(struct cd_job *job, int to_parent)
{
	int lock; /* held for life */

	/* Whoever waits for the end of a pipe that we inherited would wait for ours. */
	for (int fd = STDERR_FILENO + 1; fd < INHERITED_FDS; fd++)
		if (fd != to_parent && !(fcntl(fd, F_GETFD) & FD_CLOEXEC))
			close(fd);
	cd_trap_signals();
	setsid();
	parent_fd = to_parent;
	if (cd_state_lock(job, own_name(job, ".lock"), CD_LOCK_NO_WAIT, &lock))
		return true;
	return cd_failed_with(job, CD_E_BUSY) &&
	    cd_fail(job, CD_E_BUSY, "cd-proxy stop", "your proxy is already running");
}

bool
cd_resident_fork(struct cd_job *job, bool *is_child)
{
	struct cd_job patient = { job->arena, job->outcome, CD_FOREVER };
	struct cd_child child = { .in = -1, .out = -1, .err = -1 };
	int ends[2];
	size_t got = 0;

	if (!cd_pipe(job, ends))
		return false;
	if ((child.pid = cd_fork(false, true)) < 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot start a process");
	*is_child = !child.pid;
	close(ends[!*is_child]);
	if (*is_child)
		return become_resident(job, ends[1]);

	char status;
	if (!cd_read_some(&patient, ends[0], &status, 1, &got)) {
		cd_child_stop(&child, 10 * 1000);
		return false;
	}
	if (!got && !cd_child_wait(&patient, &child))
		return false;
	cd_set_status(job, cd_worse(got ? status : child.status, CD_YES));
	return true;
}

bool
cd_resident_default_log(struct cd_job *job, const char **path)
{
	return cd_state_prepare(job,
	    cd_fmt(job, "proxy/logs/%lld-%d.jsonl", (long long)cd_wall_now(), (int)getpid()), path);
}

bool
cd_resident_detach(struct cd_job *job, const char *log)
{
	struct cd_process self;
	char *absolute = realpath(log, NULL);
	bool ok = (cd_process_find(getpid(), &self) ||
	              cd_fail(job, CD_E_SYSTEM, NULL, "cannot find our own process")) &&
	    cd_state_write(job, own_name(job, ".json"), STATE_VERSION,
	        CD_FIELDS(CD_INT("pid", self.pid), CD_INT("start", self.start),
	            CD_STR("log", absolute ? absolute : log)));

	free(absolute);
	if (!ok)
		return false;
	cd_flush();

	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	close(null);
	(void)!write(parent_fd, &(char){ (char)job->outcome->status }, 1);
	cd_close(&parent_fd);
	return true;
}

bool
cd_resident_log(struct cd_job *job, const char **path)
{
	struct cd_process process;

	return load(job, &process, path) &&
	    (*path ||
	        cd_fail(job, CD_E_NOT_FOUND, "cd-proxy start --target URL",
	            "you have started no proxy"));
}

bool
cd_resident_stop(struct cd_job *job, const char **log)
{
	struct cd_process process;

	if (!load(job, &process, log))
		return false;
	if (!process.pid || !cd_process_signal(process, SIGTERM, false))
		*log = NULL;
	while (*log && cd_process_alive(process))
		if (!cd_pause(job, POLL_MS))
			return cd_fail_during(job, "waiting for the proxy to stop");
	return true;
}
