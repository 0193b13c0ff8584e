#include "core/process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <libproc.h>
#include <sys/proc.h>

static bool
start_time(pid_t pid, int64_t *start)
{
	struct proc_bsdinfo info;

	if (proc_pidinfo(pid, PROC_PIDTBSDINFO, 0, &info, sizeof info) != sizeof info)
		return false;
	*start = (int64_t)(info.pbi_start_tvsec * 1000000 + info.pbi_start_tvusec);
	return info.pbi_status != SZOMB;
}
#else
static bool
read_start_of(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	ssize_t len = read(fd, text, size - 1);
	close(fd);
	text[len > 0 ? len : 0] = '\0';
	return len > 0;
}

static bool
start_time(pid_t pid, int64_t *start)
{
	enum { STATE_FIELD = 3, START_FIELD = 22 };
	char path[32], stat[1024], boot_id[6] = "";

	snprintf(path, sizeof path, "/proc/%ld/stat", (long)pid);
	if (!read_start_of(path, stat, sizeof stat))
		return false;

	/* The name before the state may hold spaces and parentheses. */
	const char *field = strrchr(stat, ')');
	if (!field || !field[1] || field[2] == 'Z' || field[2] == 'X')
		return false;
	for (int i = STATE_FIELD; field && i <= START_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return false;

	/* The time counts from boot, so part of the boot's id is mixed in. */
	read_start_of("/proc/sys/kernel/random/boot_id", boot_id, sizeof boot_id);
	*start = strtoll(field, NULL, 10) ^ strtoll(boot_id, NULL, 16) << 32;
	return true;
}
#endif

bool
cd_process_find(pid_t pid, struct cd_process *process)
{
	*process = (struct cd_process){ .pid = pid };
	return pid > 0 && start_time(pid, &process->start);
}

bool
cd_process_alive(struct cd_process process)
{
	struct cd_process now;

	return cd_process_find(process.pid, &now) && now.start == process.start;
}

bool
cd_process_signal(struct cd_process process, int number, bool whole_group)
{
	return process.pid > 1 && cd_process_alive(process) &&
	    !kill(whole_group ? -process.pid : process.pid, number);
}
