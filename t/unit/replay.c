/* replay FILE: stand in for the adb server and the console of a bundle's device.
 *
 * FILE holds the bundle's first record and those of one step. It puts the device on record as
 * cd-up would, and prints the two ports. A request gets
 * the next unused reply to the same request, else the last one that was used for it, else, since
 * some requests hold a time, the next unused reply of any. */
#include <openssl/evp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "adb/wire.h"
#include "emu/device.h"
#include "emu/wiretap.h"

struct exchange {
	const char *type, *request;
	unsigned char *reply;
	size_t len;
	const struct cd_json *turns;
	bool used;
};

static struct exchange *exchanges;
static size_t count;

static bool
load(struct cd_job *job, const char *path, const struct cd_json **header)
{
	struct cd_buf text = { .arena = job->arena };

	if (!cd_file_read(job, path, 64 * CD_MIB, &text))
		return false;
	struct cd_list lines = cd_split(job->arena, cd_buf_str(&text), "\n");
	for (size_t i = 0; i < lines.count; i++) {
		const struct cd_json *record =
		    cd_json_parse(job->arena, lines.items[i], strlen(lines.items[i]), NULL);
		const char *base64 = cd_json_get_string(job->arena, record, "reply");
		*header = i ? *header : record;
		if (!base64)
			continue;
		struct exchange *exchange = CD_PUSH(job->arena, exchanges, count);
		size_t len = strlen(base64);
		*exchange = (struct exchange){ cd_json_get_string(job->arena, record, "type"),
			cd_json_get_string(job->arena, record, "request"),
			cd_alloc(job->arena, len + 1), strcspn(base64, "=") * 3 / 4,
			cd_json_get(record, "turns") };
		EVP_DecodeBlock(exchange->reply, (const unsigned char *)base64, (int)len);
	}
	return true;
}

/* A batch of shell commands ends each with a mark that differs from run to run. "" if none. */
static const char *
mark_of(struct cd_job *job, const char *request)
{
	const char *echo = strstr(request, "2>&1; echo \"~"), *mark = echo ? strchr(echo, '~') : "";

	return cd_strndup(job->arena, mark, strcspn(mark, "$"));
}

static struct cd_buf
swap_marks(struct cd_job *job, const char *text, size_t len, const char *old, const char *new)
{
	struct cd_buf swapped = { .arena = job->arena };

	cd_buf_str(&swapped);
	for (const char *end = text + len; text < end;) {
		bool found = old[0] && cd_after(text, old);

		cd_buf_add(&swapped, found ? new : text, found ? strlen(new) : 1);
		text += found ? strlen(old) : 1;
	}
	return swapped;
}

/* After OKAY come frames of an id, a length and data. A mark is written whole, so it is in one. */
static void
send_batch(struct cd_job *job, int client, const struct exchange *exchange, const char *mark)
{
	const char *at = (const char *)exchange->reply + 4, *end = at - 4 + exchange->len;
	struct cd_buf reply = { .arena = job->arena };

	cd_buf_puts(&reply, "OKAY");
	for (; end - at >= 5 && end - at - 5 >= get_le32(at + 1); at += 5 + get_le32(at + 1)) {
		struct cd_buf data = swap_marks(
		    job, at + 5, get_le32(at + 1), mark_of(job, exchange->request), mark);
		char head[5] = { at[0] };

		put_le32(head + 1, (uint32_t)data.len);
		cd_buf_add(&reply, head, sizeof head);
		cd_buf_add(&reply, data.data, data.len);
	}
	cd_write_all(job, client, reply.data, reply.len);
}

static const struct exchange *
choose(struct cd_job *job, const char *type, const char *request)
{
	const char *mark = mark_of(job, request);
	struct exchange *same = NULL, *next = NULL;

	for (size_t i = 0; i < count; i++) {
		struct exchange *exchange = &exchanges[i];
		const char *recorded = exchange->request;

		if (!cd_equal(exchange->type, type))
			continue;
		if (!next && !exchange->used)
			next = exchange;
		recorded =
		    swap_marks(job, recorded, strlen(recorded), mark_of(job, recorded), mark).data;
		if (cd_equal(recorded, request) && (!same || same->used))
			same = exchange;
	}
	struct exchange *chosen = same ? same : next;
	if (chosen)
		chosen->used = true;
	return chosen;
}

static void
serve_console(struct cd_job *job, int client)
{
	struct cd_lines lines = { .fd = client, .name = "the client" };
	const struct exchange *exchange;
	struct cd_line line;

	cd_write_all(job, client, "OK\r\n", 4);
	while (cd_lines_next(job, &lines, &line) && line.text &&
	    (exchange = choose(job, "console", line.text)))
		cd_write_all(job, client, exchange->reply, exchange->len);
	cd_lines_close(&lines);
}

/* Each part of the reply waits for the client's turn, as it did on the device. */
static void
converse(struct cd_job *job, int client, const struct exchange *exchange, const char *mark)
{
	char ignored[65536];
	int64_t from = 0, to;

	if (mark[0] && cd_after((const char *)exchange->reply, "OKAY")) {
		send_batch(job, client, exchange, mark);
	} else {
		CD_JSON_EACH (turn, exchange->turns)
			if (cd_json_int(turn, &to) && from < to && to < (int64_t)exchange->len &&
			    cd_write_all(
			        job, client, exchange->reply + from, (size_t)(to - from))) {
				from = to;
				if (read(client, ignored, sizeof ignored) <= 0)
					return;
			}
		cd_write_all(job, client, exchange->reply + from, exchange->len - (size_t)from);
	}
	shutdown(client, SHUT_WR);
	while (read(client, ignored, sizeof ignored) > 0)
		;
}

/* In a child, since the client may open another connection meanwhile. */
static void
serve_adb(struct cd_job *job, int client)
{
	const struct exchange *exchange;
	const char *request;

	if (cd_wiretap_request(job, client, &request) && (exchange = choose(job, "adb", request)) &&
	    fork() == 0) {
		converse(job, client, exchange, mark_of(job, request));
		_exit(0);
	}
	close(client);
}

static bool
put_on_record(struct cd_job *job, const struct cd_json *header, int console_port)
{
	struct cd_device device = { cd_fmt(job, "emulator-%d", console_port), .clone = true,
		.ready = true, .api = (int)cd_json_get_int(header, "api", 0) };
	const char *name = cd_json_get_string(job->arena, header, "profile");
	struct cd_profiles profiles = { 0 };
	const struct cd_profile *profile;

	if (!name || !cd_profiles_bundled(job, &profiles) ||
	    !cd_profile_find(job, &profiles, name, &profile))
		return false;
	device.profile = *profile;
	return cd_process_find(getpid(), &device.emulator) && cd_device_save(job, &device);
}

int
main(int argc, char **argv)
{
	static struct cd_arena arena;
	static struct cd_outcome outcome;
	struct cd_job job = { &arena, &outcome, CD_FOREVER };
	struct pollfd listeners[] = { { -1, POLLIN }, { -1, POLLIN } };
	const struct cd_json *header = NULL;
	int adb_port, console_port;

	if (argc != 2 || !load(&job, argv[1], &header) ||
	    !cd_wiretap_listen(&job, &listeners[0].fd, &adb_port) ||
	    !cd_wiretap_listen(&job, &listeners[1].fd, &console_port) ||
	    !put_on_record(&job, header, console_port))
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
