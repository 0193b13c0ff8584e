#include "core/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "core/clock.h"
#include "core/file.h"
#include "core/io.h"
#include "core/record.h"
#include "core/signals.h"

pid_t
cd_fork(bool trap_signals, bool resident)
{
	pid_t parent = getpid();
	sigset_t all, old;

	/* A signal must not reach the child while it still has the parent's handler. */
	cd_flush();
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &old);

	pid_t pid = fork();
	if (!pid) {
		cd_signals_after_fork(trap_signals);
#ifdef __linux__
		prctl(PR_SET_PDEATHSIG, resident ? 0 : SIGTERM);
#endif
		if (!resident && getppid() != parent)
			raise(SIGTERM);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
	return pid;
}

static void
connect_stdio(int target, enum cd_stdio how, int pipe_end, int fd)
{
	if (how == CD_STDIO_NULL)
		dup2(open("/dev/null", O_RDWR), target);
	else if (how != CD_STDIO_INHERIT)
		dup2(how == CD_STDIO_PIPE    ? pipe_end
		        : how == CD_STDIO_FD ? fd
		                             : STDOUT_FILENO,
		    target);
}

/* What we inherited must not go on: a resident child would hold the caller's pipes open. */
static void
close_others_on_exec(void)
{
	DIR *open_fds = opendir("/dev/fd");

	for (const struct dirent *entry; open_fds && (entry = readdir(open_fds));) {
		int64_t fd;

		if (cd_parse_int(entry->d_name, &fd) && fd > STDERR_FILENO)
			fcntl((int)fd, F_SETFD, FD_CLOEXEC);
	}
	if (open_fds)
		closedir(open_fds);
}

static _Noreturn void
become(struct cd_job *job, const struct cd_command *command, int pipes[][2], int report)
{
	if (command->own_session)
		setsid();
	signal(SIGPIPE, SIG_DFL);
	connect_stdio(STDIN_FILENO, command->in, pipes[0][0], command->fd);
	connect_stdio(STDOUT_FILENO, command->out, pipes[1][1], command->fd);
	connect_stdio(STDERR_FILENO, command->err, pipes[2][1], command->fd);
	close_others_on_exec();
	for (const char *const *change = command->env; change && *change; change++) {
		if (strchr(*change, '='))
			putenv(cd_strdup(job->arena, *change));
		else
			unsetenv(*change);
	}
	if (!command->dir || !chdir(command->dir))
		execvp(command->argv[0], (char *const *)command->argv);
	(void)!write(report, &(int){ errno }, sizeof(int));
	_exit(127);
}

bool
cd_spawn(struct cd_job *job, const struct cd_command *command, struct cd_child *child)
{
	const enum cd_stdio how[] = { command->in, command->out, command->err, CD_STDIO_PIPE };
	int pipes[][2] = { { -1, -1 }, { -1, -1 }, { -1, -1 }, { -1, -1 } };
	int *report = pipes[3], error = 0; /* carries errno if the exec fails */
	bool ok = true;

	for (size_t i = 0; i < CD_COUNT(pipes); i++)
		ok = ok && (how[i] != CD_STDIO_PIPE || cd_pipe(job, pipes[i]));

	pid_t pid = ok ? cd_fork(false, command->resident) : -1;
	if (!pid)
		become(job, command, pipes, report[1]);
	if (pid < 0)
		error = errno;
	cd_close(&pipes[0][0]);
	for (size_t i = 1; i < CD_COUNT(pipes); i++)
		cd_close(&pipes[i][1]);
	while (pid > 0 && read(report[0], &error, sizeof error) < 0 && errno == EINTR)
		continue;
	cd_close(&report[0]);

	*child = (struct cd_child){ pid > 0 ? pid : 0, pipes[0][1], pipes[1][0], pipes[2][0],
		.own_session = command->own_session };
	if (child->in >= 0)
		fcntl(child->in, F_SETFL, O_NONBLOCK);
	if (!error)
		return true;
	cd_child_stop(child, 0);
	errno = error;
	return cd_fail_errno(job, CD_E_SYSTEM, "cannot run %s", command->argv[0]);
}

static bool
reap(struct cd_child *child, int flags)
{
	int status = 0;

	if (child->pid && waitpid(child->pid, &status, flags)) {
		child->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
		child->pid = 0;
	}
	return !child->pid;
}

bool
cd_child_ended(struct cd_child *child)
{
	return reap(child, WNOHANG);
}

/* Wait until it has ended but leave it unreaped, so that its pid still names its group. */
static bool
await_end(struct cd_job *job, const struct cd_child *child)
{
	/* Most waits begin when the child has closed its pipes and is microseconds from its end. */
	for (long micros = 25;; micros += micros < 10000 ? micros / 2 : 0) {
		siginfo_t info = { 0 };

		if (waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) ||
		    info.si_pid)
			return true;
		if (micros < 1000)
			nanosleep(&(struct timespec){ .tv_nsec = micros * 1000 }, NULL);
		else if (!cd_pause(job, micros / 1000))
			return false;
	}
}

bool
cd_child_wait(struct cd_job *job, struct cd_child *child)
{
	return !child->pid || (await_end(job, child) && reap(child, 0));
}

void
cd_child_stop(struct cd_child *child, int64_t grace_ms)
{
	cd_close(&child->in);
	if (child->pid) {
		pid_t target = child->own_session ? -child->pid : child->pid;
		struct cd_outcome outcome = { 0 };
		struct cd_job grace = { .outcome = &outcome,
			.deadline = cd_now() + grace_ms,
			.ignores_signals = true };

		kill(target, SIGTERM);
		await_end(&grace, child);
		cd_clear_error(&grace);
		kill(target, SIGKILL);
		reap(child, 0);
	}
	cd_close(&child->out);
	cd_close(&child->err);
}

static bool
keep_output(struct cd_job *job, int *fd, struct cd_buf *kept)
{
	enum { READ_SIZE = 16 * 1024 };
	size_t got;

	if (!cd_read_some(job, *fd, cd_buf_reserve(kept, READ_SIZE), READ_SIZE, &got))
		return false;
	cd_buf_resize(kept, kept->len + got);
	if (!got)
		cd_close(fd);
	return kept->len <= 64 * CD_MIB ||
	    cd_fail(job, CD_E_LIMIT, NULL, "it wrote more than 64 MiB");
}

static bool
exchange(struct cd_job *job, struct cd_child *child, const char *input, struct cd_captured *result)
{
	size_t unsent = input ? strlen(input) : 0;

	while (child->out >= 0 || child->err >= 0) {
		if (!unsent)
			cd_close(&child->in);

		struct pollfd fds[] = { { child->in, POLLOUT }, { child->out, POLLIN },
			{ child->err, POLLIN } };
		if (!cd_poll(job, fds, CD_COUNT(fds)))
			return false;
		if (unsent && fds[0].revents) {
			ssize_t sent = write(child->in, input, unsent);

			input += sent > 0 ? sent : 0;
			unsent -= sent >= 0 ? (size_t)sent : errno == EAGAIN ? 0 : unsent;
		}
		if ((fds[1].revents && !keep_output(job, &child->out, &result->out)) ||
		    (fds[2].revents && !keep_output(job, &child->err, &result->err)))
			return false;
	}
	cd_close(&child->in);
	return cd_child_wait(job, child);
}

bool
cd_capture(struct cd_job *job, const struct cd_command *command, const char *input,
    struct cd_captured *result)
{
	struct cd_command piped = *command;
	struct cd_child child;

	piped.in = input ? CD_STDIO_PIPE : CD_STDIO_NULL;
	piped.out = CD_STDIO_PIPE;
	piped.err = command->err == CD_STDIO_NULL ? CD_STDIO_PIPE : command->err;
	*result = (struct cd_captured){ .out.arena = job->arena, .err.arena = job->arena };
	cd_buf_str(&result->out);
	cd_buf_str(&result->err);
	if (!cd_spawn(job, &piped, &child))
		return false;

	bool ok = exchange(job, &child, input, result);
	cd_child_stop(&child, 5000);
	result->status = child.status;
	return ok || cd_fail_during(job, "%s", cd_basename(command->argv[0]));
}

const char *
cd_find_program(struct cd_arena *arena, const char *name)
{
	if (strchr(name, '/'))
		return access(name, X_OK) ? NULL : name;

	struct cd_list folders = cd_split(arena, cd_env("PATH") ? cd_env("PATH") : "", ":");
	for (size_t i = 0; i < folders.count; i++) {
		const char *path = cd_format(arena, "%s/%s", folders.items[i], name);

		if (!access(path, X_OK) && !cd_is_dir(path))
			return path;
	}
	return NULL;
}
