#include "family.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_SECONDS = 30 };

static volatile sig_atomic_t command_pid, early_signal;

static void
pass_on(int number, siginfo_t *from, void *context)
{
	(void)context;
	if (!command_pid) {
		early_signal = number;
	} else if (number == SIGALRM) {
		kill(command_pid, SIGKILL);
	} else if (from->si_code != SI_KERNEL || number == SIGHUP) {
		/* What is typed at the terminal reaches the command by itself. */
		kill(command_pid, number);
		alarm(GRACE_SECONDS);
	}
}

void
family_found(void)
{
	static const int stops[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM };
	struct sigaction action = { .sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART };

	prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (size_t i = 0; i < CD_COUNT(stops); i++)
		sigaction(stops[i], &action, NULL);
}

bool
family_run(struct cd_job *job, const char *const *argv, int *status)
{
	struct cd_command command = { .argv = argv,
		.in = CD_STDIO_INHERIT,
		.out = CD_STDIO_INHERIT,
		.err = CD_STDIO_INHERIT };
	struct cd_child child;
	pid_t ended;

	if (!cd_spawn(job, &command, &child))
		return false;
	command_pid = child.pid;
	if (early_signal)
		kill(child.pid, early_signal);
	do
		ended = wait(status);
	while (ended != child.pid && (ended > 0 || errno == EINTR));
	command_pid = 0;
	return true;
}

static bool
is_our_child(struct cd_job *job, const char *pid)
{
	struct cd_buf status = { .arena = job->arena };

	return cd_file_read(job, cd_fmt(job, "/proc/%s/status", pid), CD_MIB, &status) &&
	    strstr(cd_buf_str(&status), cd_fmt(job, "\nPPid:\t%d\n", (int)getpid()));
}

/* A generation at a time: the children of the dead become ours, and a child's pid cannot be
 * reused before we reap it. */
void
family_end(struct cd_job *job)
{
	for (bool found = true; found;) {
		struct cd_list names = { 0 };
		int64_t pid;

		found = false;
		cd_dir_list(job, "/proc", &names);
		for (size_t i = 0; i < names.count; i++) {
			if (!cd_parse_int(names.items[i], &pid) ||
			    !is_our_child(job, names.items[i]))
				continue;
			if (!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) > 0)
				found = true;
		}
	}
	cd_clear_error(job);
}
