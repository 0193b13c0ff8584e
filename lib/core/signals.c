#include "core/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/io.h"

static const int stoppers[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t pending;
/* A byte in this pipe wakes a poll that began just after the flag was last looked at. */
static int wake[2] = { -1, -1 };

static void
note(int number)
{
	int saved = errno;

	if (!pending) {
		pending = number;
		(void)!write(wake[1], "", 1);
	}
	errno = saved;
}

static bool
is_trapping(void)
{
	return wake[0] >= 0;
}

void
cd_trap_signals(void)
{
	if (is_trapping() || pipe(wake))
		return;
	for (int i = 0; i < 2; i++) {
		fcntl(wake[i], F_SETFD, FD_CLOEXEC);
		fcntl(wake[i], F_SETFL, O_NONBLOCK);
	}
	for (size_t i = 0; i < CD_COUNT(stoppers); i++) {
		struct sigaction action = { .sa_handler = note, .sa_flags = SA_RESTART }, old;

		/* Under nohup a hang-up stays ignored. */
		sigaction(stoppers[i], NULL, &old);
		if (stoppers[i] != SIGHUP || old.sa_handler != SIG_IGN)
			sigaction(stoppers[i], &action, NULL);
	}
}

int
cd_signal_pending(void)
{
	return pending;
}

int
cd_signal_fd(void)
{
	return wake[0];
}

void
cd_signal_handled(void)
{
	char byte;

	while (read(wake[0], &byte, 1) > 0)
		continue;
	pending = 0;
}

void
cd_signal_deliver(int number)
{
	if (!is_trapping())
		cd_die_by_signal(number);
	note(number);
}

void
cd_die_by_signal(int number)
{
	signal(number, SIG_DFL);
	raise(number);
	_Exit(128 + number);
}

void
cd_signals_after_fork(bool trap)
{
	for (size_t i = 0; i < CD_COUNT(stoppers); i++)
		if (signal(stoppers[i], SIG_DFL) == SIG_IGN && stoppers[i] == SIGHUP)
			signal(SIGHUP, SIG_IGN);
	cd_close(&wake[0]);
	cd_close(&wake[1]);
	pending = 0;
	if (trap)
		cd_trap_signals();
}
