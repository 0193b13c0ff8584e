/* SIGINT, SIGTERM and SIGHUP, for tools that have something to undo.
 *
 * Once they are trapped, a signal (or a closed stdout) makes every wait fail with
 * CD_E_INTERRUPTED. When the body has returned, the runner ends the process by that signal. */
#ifndef CD_SIGNALS_H
#define CD_SIGNALS_H

#include <stdbool.h>

void cd_trap_signals(void);

/* The signal that arrived, or 0. */
int cd_signal_pending(void);
/* Readable while one is pending, for event loops; -1 when signals are not trapped. */
int cd_signal_fd(void);
/* Forget the pending signal: it was this tool's normal way to stop. */
void cd_signal_handled(void);

/* Act as if the signal had arrived: it is pending if signals are trapped, else fatal. */
void cd_signal_deliver(int number);
_Noreturn void cd_die_by_signal(int number);
/* In a forked child: stop sharing the parent's signals, and trap its own or not. */
void cd_signals_after_fork(bool trap);

#endif
