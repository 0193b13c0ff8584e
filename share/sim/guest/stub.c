/* Stands in for each of Android's own commands in a phone's /system/bin. */
#include <signal.h>
#include <string.h>

#include "remote.h"

int
main(int argc, char **argv)
{
	char *slash = argc ? strrchr(argv[0], '/') : NULL;
	int fd = remote_connect(PHONE_SOCKET);

	if (slash)
		argv[0] = slash + 1;

	int status = fd < 0 ? -1 : remote_run(fd, (const char *const *)argv);
	return status < 0 ? 128 + SIGKILL : status;
}
