#include "emu/host.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "emu/ini.h"

#ifdef __APPLE__
#include <libproc.h>
#include <mach/mach_time.h>

/* macOS keeps its memory full of caches and compresses the rest, so only the total says much. */
static struct cd_host_memory
read_memory(struct cd_arena *arena)
{
	int64_t total = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;

	(void)arena;
	return (struct cd_host_memory){ total, total * 3 / 4 };
}

int64_t
cd_process_memory_kb(struct cd_arena *arena, pid_t pid)
{
	struct rusage_info_v0 usage;

	(void)arena;
	if (proc_pid_rusage(pid, RUSAGE_INFO_V0, (rusage_info_t *)&usage) != 0)
		return -1;
	return (int64_t)(usage.ri_phys_footprint >> 10);
}

int64_t
cd_process_cpu_ms(struct cd_arena *arena, pid_t pid)
{
	struct rusage_info_v0 usage;
	mach_timebase_info_data_t tick;

	(void)arena;
	if (proc_pid_rusage(pid, RUSAGE_INFO_V0, (rusage_info_t *)&usage) != 0)
		return -1;
	mach_timebase_info(&tick);
	return (int64_t)((usage.ri_user_time + usage.ri_system_time) * tick.numer / tick.denom /
	    1000000);
}
#else
/* The number after `label` in a file of the kernel's, or -1. */
static int64_t
read_figure(struct cd_arena *arena, const char *path, const char *label)
{
	const char *at = strstr(cd_read_if_there(arena, path), label);
	char *end;

	if (!at)
		return -1;
	at += strlen(label);
	int64_t figure = strtoll(at, &end, 10);
	return end == at ? -1 : figure;
}

static struct cd_host_memory
read_memory(struct cd_arena *arena)
{
	int64_t total = read_figure(arena, "/proc/meminfo", "MemTotal:") / 1024;
	int64_t available = read_figure(arena, "/proc/meminfo", "MemAvailable:") / 1024;
	int64_t limit = read_figure(arena, "/sys/fs/cgroup/memory.max", "") / (int64_t)CD_MIB;

	if (limit <= 0 || limit >= total)
		return (struct cd_host_memory){ total, available };
	int64_t left =
	    limit - read_figure(arena, "/sys/fs/cgroup/memory.stat", "anon ") / (int64_t)CD_MIB;
	return (struct cd_host_memory){ limit, left < available ? left : available };
}

int64_t
cd_process_memory_kb(struct cd_arena *arena, pid_t pid)
{
	return read_figure(arena, cd_format(arena, "/proc/%d/smaps_rollup", (int)pid), "\nPss:");
}

int64_t
cd_process_cpu_ms(struct cd_arena *arena, pid_t pid)
{
	enum { USER_TICKS = 12, SYSTEM_TICKS = 13 }; /* counted from the ")" that ends the name */
	const char *name_end =
	    strrchr(cd_read_if_there(arena, cd_format(arena, "/proc/%d/stat", (int)pid)), ')');
	struct cd_list fields = cd_split(arena, name_end ? name_end : "", " ");
	int64_t user, system;

	if (fields.count <= SYSTEM_TICKS || !cd_parse_int(fields.items[USER_TICKS], &user) ||
	    !cd_parse_int(fields.items[SYSTEM_TICKS], &system))
		return -1;
	return (user + system) * 1000 / sysconf(_SC_CLK_TCK);
}
#endif

struct cd_host_memory
cd_host_memory(struct cd_arena *arena)
{
	const char *text = cd_env("CD_RAM_BUDGET_MB");
	int64_t budget;

	if (text && cd_parse_int(text, &budget))
		return (struct cd_host_memory){ budget, budget };
	return read_memory(arena);
}

int64_t
cd_allocated_bytes(struct cd_job *job, const char *path)
{
	struct cd_list names = { 0 };
	struct stat file;

	if (lstat(path, &file) != 0)
		return 0;
	int64_t bytes = (int64_t)file.st_blocks * 512;
	if (S_ISDIR(file.st_mode) && !cd_dir_list(job, path, &names))
		cd_clear_error(job);
	for (size_t i = 0; i < names.count; i++)
		bytes += cd_allocated_bytes(job, cd_fmt(job, "%s/%s", path, names.items[i]));
	return bytes;
}

int64_t
cd_free_bytes(struct cd_arena *arena, const char *path)
{
	struct statvfs disk;

	for (path = cd_absolute(arena, path); statvfs(path, &disk) != 0;
	     path = cd_dirname(arena, path))
		if (strlen(path) <= 1)
			return 0;
	return (int64_t)disk.f_bavail * (int64_t)disk.f_frsize;
}

const char *
cd_size_format(struct cd_arena *arena, int64_t bytes)
{
	if (bytes >= 1000000000)
		return cd_format(arena, "%.1f GB", (double)bytes / 1e9);
	return bytes >= 1000000 ? cd_format(arena, "%.0f MB", (double)bytes / 1e6)
	                        : cd_format(arena, "%.0f kB", (double)bytes / 1e3);
}

const char *
cd_home_path(struct cd_arena *arena, const char *path)
{
	return cd_format(arena, "%s/%s", cd_home(), path);
}

const char *
cd_absolute(struct cd_arena *arena, const char *path)
{
	char here[PATH_MAX];

	if (path[0] == '/' || !getcwd(here, sizeof here))
		return path;
	return cd_format(arena, "%s/%s", here, path);
}

bool
cd_lock_folder(struct cd_job *job, const char *path, int how, int *fd)
{
	if (!cd_make_dirs(job, path, 0777))
		return false;
	*fd = open(path, O_RDONLY | O_CLOEXEC);
	if (*fd < 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot open %s", path);
	while (flock(*fd, how | LOCK_NB) != 0) {
		if (errno != EWOULDBLOCK)
			cd_set_errno(job, CD_E_SYSTEM, "cannot lock %s", path);
		else if (cd_pause(job, 20))
			continue;
		else if (cd_failed_with(job, CD_E_TIMEOUT))
			cd_set_error(
			    job, CD_E_BUSY, "cd-ls", "another command is working on %s", path);
		cd_close(fd);
		return false;
	}
	return true;
}

bool
cd_wait_out(struct cd_job *job, int64_t ms)
{
	for (int64_t end = cd_now() + ms; ms > 0; ms = end - cd_now())
		if (!cd_pause(job, ms))
			return false;
	return true;
}

bool
cd_random_hex(struct cd_job *job, size_t digits, char **hex)
{
	*hex = cd_alloc(job->arena, digits + 1);
	if (getentropy(*hex, digits) != 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "getentropy");
	for (size_t i = 0; i < digits; i++)
		(*hex)[i] = "0123456789abcdef"[(*hex)[i] & 15];
	return true;
}
