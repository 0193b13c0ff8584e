/* file-server DIR: serve a folder on a loopback port, for the tests of cd-setup.
 *
 * It prints its port, then a line for each request. Files in DIR make it misbehave: with
 * "no-ranges" it ignores Range; FILE.cut makes the next answer for FILE break off half way, and
 * FILE.stall makes it hang there until the client goes. */
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/core.h"

static void
answer(struct cd_job *job, int client, const char *request)
{
	struct cd_list words = cd_split(job->arena, request, " ");
	const char *range = strstr(request, "Range: bytes=");
	const char *path = cd_fmt(job, ".%s", words.count > 1 ? words.items[1] : "/");
	size_t from =
	    range && !cd_file_exists("no-ranges") ? strtoul(strchr(range, '=') + 1, NULL, 10) : 0;
	struct cd_buf file = { .arena = job->arena };
	char ignored;

	printf("%s from %zu\n", path + 1, from);
	fflush(stdout);
	if (!cd_file_read(job, path, 64 * CD_MIB, &file) || from >= file.len) {
		dprintf(client, "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
		return;
	}
	size_t len = file.len - from;
	dprintf(client, "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %zu\r\n",
	    from ? "206 Partial Content" : "200 OK", len);
	if (from)
		dprintf(
		    client, "Content-Range: bytes %zu-%zu/%zu\r\n", from, file.len - 1, file.len);
	dprintf(client, "\r\n");

	bool stall = unlink(cd_fmt(job, "%s.stall", path)) == 0;
	bool cut = unlink(cd_fmt(job, "%s.cut", path)) == 0;
	cd_write_all(job, client, file.data + from, stall || cut ? len / 2 : len);
	while (stall && read(client, &ignored, 1) > 0)
		;
}

int
main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	socklen_t size = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	signal(SIGPIPE, SIG_IGN);
	if (argc != 2 || chdir(argv[1]) != 0 || listener < 0 ||
	    bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 8) != 0 ||
	    getsockname(listener, (struct sockaddr *)&address, &size) != 0)
		return 2;
	printf("%d\n", ntohs(address.sin_port));
	fflush(stdout);
	for (int client; (client = accept(listener, NULL, NULL)) >= 0; close(client)) {
		struct cd_arena arena = { 0 };
		struct cd_outcome outcome = { 0 };
		char request[4096] = "";

		if (read(client, request, sizeof request - 1) > 0)
			answer(&(struct cd_job){ &arena, &outcome, CD_FOREVER }, client, request);
		cd_arena_free(&arena);
		cd_arena_free(&outcome.arena);
	}
	return 1;
}
