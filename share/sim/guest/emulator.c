/* The scratch SDK's emulator, and its simctl. A phone lives for as long as its emulator does. */
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "frame.h"
#include "remote.h"

static int simulator = -1;

static void
ask_to_stop(int number)
{
	(void)number;
	frame_write(simulator, FRAME_TERMINATE, "", 0);
}

/* The socket lies beside this program. Its full path might not fit in a socket address. */
static int
connect_beside(void)
{
	char self[PATH_MAX] = "", path[64];

	if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
		return -1;

	int folder = open(dirname(self), O_RDONLY | O_DIRECTORY);
	snprintf(path, sizeof path, "/proc/self/fd/%d/socket", folder);
	return remote_connect(path);
}

int
main(int argc, char **argv)
{
	struct sigaction stop = { .sa_handler = ask_to_stop, .sa_flags = SA_RESTART };

	/* Asked before every boot, so it does not wait for the JVM. */
	if (argc == 2 && !strcmp(argv[1], "-accel-check"))
		return puts("accel:\n0\nKVM (simulated) is installed and usable.\naccel") < 0;

	argv[0] = basename(argv[0]);
	simulator = connect_beside();
	if (!strcmp(argv[0], "emulator")) {
		sigaction(SIGTERM, &stop, NULL);
		sigaction(SIGINT, &stop, NULL);
	}

	int status = simulator < 0 ? -1 : remote_run(simulator, (const char *const *)argv);
	if (status < 0)
		fprintf(stderr, "%s: the simulator has stopped\n", argv[0]);
	return status < 0 ? 1 : status;
}
