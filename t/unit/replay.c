/* replay FILE: stand in for the adb server and the console of a bundle's device.
 *
 * FILE holds the `adb` and `console` records of one step. It prints the two ports. A request gets
 * the next unused reply to the same request, else the last one that was used for it, else, since
 * some requests hold a time, the next unused reply of any. */
#include <openssl/evp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "emu/wiretap.h"

struct exchange {
	const char *type, *request;
	unsigned char *reply;
	size_t len;
	bool used;
};

static struct exchange *exchanges;
static size_t count;

static bool
load(struct cd_job *job, const char *path)
{
	struct cd_buf text = { .arena = job->arena };

	if (!cd_file_read(job, path, 64 * CD_MIB, &text))
		return false;
	struct cd_list lines = cd_split(job->arena, cd_buf_str(&text), "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const struct cd_json *record =
		    cd_json_parse(job->arena, lines.items[i], strlen(lines.items[i]), NULL);
		const char *base64 = cd_json_get_string(job->arena, record, "reply");
		if (!base64)
			continue;
		struct exchange *exchange = CD_PUSH(job->arena, exchanges, count);
		size_t len = strlen(base64);
		*exchange = (struct exchange){ cd_json_get_string(job->arena, record, "type"),
			cd_json_get_string(job->arena, record, "request"),
			cd_alloc(job->arena, len + 1), strcspn(base64, "=") * 3 / 4 };
		EVP_DecodeBlock(exchange->reply, (const unsigned char *)base64, (int)len);
	}
	return true;
}

static void
answer(struct cd_job *job, int client, const char *type, const char *request)
{
	struct exchange *same = NULL, *next = NULL;

	for (size_t i = 0; i < count; i++) {
		struct exchange *exchange = &exchanges[i];
		if (!cd_equal(exchange->type, type))
			continue;
		if (!next && !exchange->used)
			next = exchange;
		if (cd_equal(exchange->request, request) && (!same || same->used))
			same = exchange;
	}
	struct exchange *chosen = same ? same : next;
	if (chosen) {
		chosen->used = true;
		cd_write_all(job, client, chosen->reply, chosen->len);
	}
}

static void
serve_console(struct cd_job *job, int client)
{
	struct cd_lines lines = { .fd = client, .name = "the client" };
	struct cd_line line;

	cd_write_all(job, client, "OK\r\n", 4);
	while (cd_lines_next(job, &lines, &line) && line.text)
		answer(job, client, "console", line.text);
	cd_lines_close(&lines);
}

/* A child takes whatever else the client sends, since it may open another connection meanwhile. */
static void
serve_adb(struct cd_job *job, int client)
{
	const char *request;
	char ignored[65536];

	if (cd_wiretap_request(job, client, &request))
		answer(job, client, "adb", request);
	shutdown(client, SHUT_WR);
	if (fork() == 0) {
		while (read(client, ignored, sizeof ignored) > 0)
			;
		_exit(0);
	}
	close(client);
}

int
main(int argc, char **argv)
{
	static struct cd_arena arena;
	static struct cd_outcome outcome;
	struct cd_job job = { &arena, &outcome, CD_FOREVER };
	struct pollfd listeners[] = { { -1, POLLIN }, { -1, POLLIN } };
	int adb_port, console_port;

	if (argc != 2 || !load(&job, argv[1]) ||
	    !cd_wiretap_listen(&job, &listeners[0].fd, &adb_port) ||
	    !cd_wiretap_listen(&job, &listeners[1].fd, &console_port))
		return 2;
	printf("%d %d\n", adb_port, console_port);
	fflush(stdout);
	while (cd_poll(&job, listeners, CD_COUNT(listeners))) {
		if (listeners[0].revents)
			serve_adb(&job, accept(listeners[0].fd, NULL, NULL));
		if (listeners[1].revents)
			serve_console(&job, accept(listeners[1].fd, NULL, NULL));
	}
	return 1;
}
