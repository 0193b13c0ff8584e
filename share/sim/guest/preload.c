/* Loaded into every program on a phone. It lets the simulator decide whom a signal reaches, and
 * fill in /proc and /sys, which are plain folders, just before they are looked at. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "remote.h"

#define EXPORT __attribute__((visibility("default")))
#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* What ":kill" answers for a real process; otherwise it answers 0 or an errno. */
enum { GO_AHEAD = 255 };

static int
ask(const char *question, const char *subject, const char *detail)
{
	int saved = errno, fd = remote_connect(PHONE_SOCKET);
	int answer =
	    fd < 0 ? -1 : remote_run(fd, (const char *[]){ question, subject, detail, NULL });

	errno = saved;
	return answer;
}

EXPORT int
kill(pid_t pid, int number)
{
	char target[16], signal_text[16];

	snprintf(target, sizeof target, "%d", (int)pid);
	snprintf(signal_text, sizeof signal_text, "%d", number);

	int answer = pid == 0 || pid == getpid() ? GO_AHEAD : ask(":kill", target, signal_text);
	if (answer == GO_AHEAD)
		return NEXT(kill)(pid, number);
	if (answer)
		errno = answer < 0 ? ESRCH : answer;
	return answer ? -1 : 0;
}

EXPORT int
killpg(pid_t group, int number)
{
	return kill(-group, number);
}

static const char *
refreshed(const char *path)
{
	if (!strncmp(path, "/proc/", 6) || !strncmp(path, "/sys/", 5))
		ask(":refresh", path, NULL);
	return path;
}

static int
open_on_phone(int folder, const char *path, int flags, va_list rest)
{
	static const char *const streams[] = { "/dev/stdin", "/dev/stdout", "/dev/stderr" };

	for (int fd = 0; fd < 3; fd++)
		if (!strcmp(path, streams[fd]))
			return dup(fd);
	return NEXT(openat64)(
	    folder, refreshed(path), flags, flags & O_CREAT ? va_arg(rest, int) : 0);
}

#define OPENS(declaration, folder) \
	EXPORT int declaration \
	{ \
		va_list rest; \
		va_start(rest, flags); \
		int fd = open_on_phone(folder, path, flags, rest); \
		va_end(rest); \
		return fd; \
	}

OPENS(open(const char *path, int flags, ...), AT_FDCWD)
OPENS(open64(const char *path, int flags, ...), AT_FDCWD)
OPENS(openat64(int folder, const char *path, int flags, ...), folder)

EXPORT FILE *
fopen64(const char *path, const char *mode)
{
	return NEXT(fopen64)(refreshed(path), mode);
}

EXPORT int
stat(const char *path, struct stat *status)
{
	return NEXT(stat)(refreshed(path), status);
}

EXPORT int
fstatat64(int folder, const char *path, struct stat64 *status, int flags)
{
	return NEXT(fstatat64)(folder, refreshed(path), status, flags);
}

EXPORT int
access(const char *path, int mode)
{
	return NEXT(access)(refreshed(path), mode);
}
