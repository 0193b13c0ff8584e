#include "remote.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "frame.h"

extern char **environ;

int
remote_connect(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
	if (fd < 0 || !connect(fd, (struct sockaddr *)&address, sizeof address))
		return fd;
	close(fd);
	return -1;
}

/* The pid, the directory, the number of arguments, the arguments, and the environment. */
static bool
send_request(int fd, const char *const *argv)
{
	char directory[PATH_MAX], *text;
	size_t len, count = 0;
	FILE *request = open_memstream(&text, &len);

	if (!request)
		return false;
	while (argv[count])
		count++;
	fprintf(request, "%d%c%s%c%zu%c", (int)getpid(), 0,
	    getcwd(directory, sizeof directory) ? directory : "/", 0, count, 0);
	for (; *argv; argv++)
		fprintf(request, "%s%c", *argv, 0);
	for (char **entry = environ; *entry; entry++)
		fprintf(request, "%s%c", *entry, 0);
	fclose(request);

	bool sent = frame_write(fd, FRAME_REQUEST, text, len);
	free(text);
	return sent;
}

static void
print(int fd, const struct frame *frame)
{
	for (size_t done = 0; done < frame->len;) {
		ssize_t wrote = write(fd, frame->data + done, frame->len - done);

		if (wrote < 0)
			return;
		done += wrote;
	}
}

static void
lend_stdin(int fd)
{
	static char chunk[FRAME_CHUNK];
	struct pollfd fds[] = { { STDIN_FILENO, POLLIN }, { fd, POLLIN } };

	while (poll(fds, 2, -1) < 0 && errno == EINTR)
		continue;
	if (!fds[0].revents)
		return;

	ssize_t got = read(STDIN_FILENO, chunk, sizeof chunk);
	frame_write(fd, got > 0 ? FRAME_STDIN : FRAME_CLOSE_STDIN, chunk, got > 0 ? got : 0);
}

int
remote_run(int fd, const char *const *argv)
{
	struct frame frame = { 0 };
	int status = -1;
	bool sent = send_request(fd, argv);

	while (sent && status < 0 && frame_read(fd, &frame)) {
		if (frame.kind == FRAME_EXIT)
			status = (unsigned char)frame.data[0];
		else if (frame.kind == FRAME_WANT_STDIN)
			lend_stdin(fd);
		else
			print(frame.kind == FRAME_STDOUT ? STDOUT_FILENO : STDERR_FILENO, &frame);
	}
	free(frame.data);
	close(fd);
	return status;
}
