/* A process is known by its pid and its start time, since pids are reused. */
#ifndef CD_PROCESS_H
#define CD_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct cd_process {
	pid_t pid;
	int64_t start; /* only good for comparing; differs between boots of the host */
};

/* False if there is no such process, or it has ended and only waits to be reaped. */
bool cd_process_find(pid_t pid, struct cd_process *process);
bool cd_process_alive(struct cd_process process);
/* Signal it, or the group that it leads, if it is still the same process. */
bool cd_process_signal(struct cd_process process, int number, bool whole_group);

#endif
