/* What the host has, and what processes and files take of it. */
#ifndef CD_EMU_HOST_H
#define CD_EMU_HOST_H

#include "core/core.h"

/* The member of struct stat that is its mtime, as a timespec. */
#ifdef __APPLE__
#define CD_MTIME st_mtimespec
#else
#define CD_MTIME st_mtim
#endif

struct cd_host_memory {
	int64_t total_mb, available_mb;
};

/* Within the limit of our container, if there is one. CD_RAM_BUDGET_MB replaces both figures. */
struct cd_host_memory cd_host_memory(struct cd_arena *arena);

/* A process's memory with shared pages divided among their users (PSS; on macOS, its footprint),
 * and the CPU time it has used. -1 if that cannot be read. */
int64_t cd_process_memory_kb(struct cd_arena *arena, pid_t pid);
int64_t cd_process_cpu_ms(struct cd_arena *arena, pid_t pid);

/* Bytes of disk given to a file or a tree, which is less than their length if they have holes. */
int64_t cd_allocated_bytes(struct cd_job *job, const char *path);
/* Bytes free on the disk that holds, or would hold, `path`. */
int64_t cd_free_bytes(struct cd_arena *arena, const char *path);

/* "1.4 GB", "334 MB", "12 kB" */
const char *cd_size_format(struct cd_arena *arena, int64_t bytes);

/* HOME joined with a relative path. */
const char *cd_home_path(struct cd_arena *arena, const char *path);
/* The path as seen from any working directory. */
const char *cd_absolute(struct cd_arena *arena, const char *path);
/* Make a folder if need be and flock it (LOCK_SH or LOCK_EX) until *fd is closed. */
bool cd_lock_folder(struct cd_job *job, const char *path, int how, int *fd);
/* Let `ms` pass, unless the deadline or a signal comes first. */
bool cd_wait_out(struct cd_job *job, int64_t ms);
/* Fill a string with `digits` (at most 64) random hex digits. */
bool cd_random_hex(struct cd_job *job, size_t digits, char **hex);

#endif
