#include "emu/wiretap.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "adb/adb.h"

enum { MAX_LINKS = 8, CHUNK = 65536 };

/* A connection of the tool's, and ours to the device that serves it. */
struct link {
	int tool, device;
	const char *request;
	struct cd_buf reply;
	struct cd_buf
	    turns; /* JSON numbers: the lengths of the reply at which the tool spoke again */
	size_t last_turn;
};

struct tap {
	int listener;
	struct cd_child child;
	struct link *links; /* all that there have been, in order */
	size_t count;
};

bool
cd_wiretap_listen(struct cd_job *job, int *fd, int *port)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	socklen_t size = sizeof address;

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	*fd = socket(AF_INET, SOCK_STREAM, 0);
	if (*fd < 0 || bind(*fd, (struct sockaddr *)&address, size) != 0 ||
	    listen(*fd, MAX_LINKS) != 0 ||
	    getsockname(*fd, (struct sockaddr *)&address, &size) != 0)
		return cd_fail_errno(job, CD_E_SYSTEM, "cannot listen on loopback");
	*port = ntohs(address.sin_port);
	return true;
}

bool
cd_wiretap_request(struct cd_job *job, int client, const char **request)
{
	char digits[5] = "";

	do {
		if (!cd_read_exact(job, client, digits, 4))
			return false;
		size_t len = strtoul(digits, NULL, 16) & 0xffff;
		char *text = cd_alloc(job->arena, len + 1);
		if (!cd_read_exact(job, client, text, len))
			return false;
		*request = text;
	} while (cd_after(*request, "host:transport:") && cd_write_all(job, client, "OKAY", 4));
	return true;
}

/* Do what the tool asked, and put the server's first answer into the reply. */
static void
open_link(struct cd_job *job, struct link *link)
{
	const char *text = "";

	if (cd_after(link->request, "host") ? cd_adb_query(job, link->request, &text)
	                                    : cd_adb_open(job, link->request, &link->device)) {
		cd_buf_puts(&link->reply, "OKAY");
		if (link->device >= 0)
			return;
	} else {
		cd_buf_puts(&link->reply, "FAIL");
		text = cd_failed_with(job, CD_E_CLOSED) ? "closed" : cd_error_message(job);
	}
	cd_buf_printf(&link->reply, "%04zx%s", strlen(text), text);
}

/* What goes wrong on a link is for the tool to notice and report. */
static void
accept_link(struct cd_job *job, struct tap *tap)
{
	struct link link = { accept(tap->listener, NULL, NULL), -1, .reply.arena = job->arena,
		.turns.arena = job->arena };

	if (link.tool >= 0 && fcntl(link.tool, F_SETFL, O_NONBLOCK) == 0 &&
	    cd_wiretap_request(job, link.tool, &link.request)) {
		open_link(job, &link);
		cd_write_all(job, link.tool, link.reply.data, link.reply.len);
	}
	cd_clear_error(job);
	if (link.device < 0)
		cd_close(&link.tool);
	if (link.request)
		*CD_PUSH(job->arena, tap->links, tap->count) = link;
}

/* Pass on what has arrived on `from`; at its end, or on any error, yield false. */
static bool
pump(struct cd_job *job, int from, int to, struct cd_buf *kept)
{
	char *chunk = cd_buf_reserve(kept, CHUNK);
	size_t got = 0;
	bool ok = cd_read_some(job, from, chunk, CHUNK, &got) && got &&
	    (to < 0 || cd_write_all(job, to, chunk, got));

	cd_buf_resize(kept, kept->len + got);
	cd_clear_error(job);
	return ok;
}

static bool
serve_once(struct cd_job *job, struct tap *tap, struct cd_captured *result, struct cd_buf *sent)
{
	struct pollfd fds[3 + 2 * MAX_LINKS] = { { tap->listener, POLLIN },
		{ tap->child.out, POLLIN }, { tap->child.err, POLLIN } };
	struct link *open[MAX_LINKS];
	size_t count = 0;

	for (size_t i = 0; i < tap->count && count < MAX_LINKS; i++)
		if (tap->links[i].tool >= 0) {
			fds[3 + 2 * count] = (struct pollfd){ tap->links[i].tool, POLLIN };
			fds[4 + 2 * count] = (struct pollfd){ tap->links[i].device, POLLIN };
			open[count++] = &tap->links[i];
		}
	if (!cd_poll(job, fds, 3 + 2 * count))
		return false;
	for (size_t i = 0; i < count; i++) {
		struct link *link = open[i];

		cd_buf_resize(sent, 0);
		if (fds[3 + 2 * i].revents && link->reply.len > link->last_turn) {
			link->last_turn = link->reply.len;
			cd_buf_printf(
			    &link->turns, "%s%zu", link->turns.len ? "," : "", link->last_turn);
		}
		if ((fds[3 + 2 * i].revents && !pump(job, link->tool, link->device, sent)) ||
		    (fds[4 + 2 * i].revents &&
		        !pump(job, link->device, link->tool, &link->reply))) {
			cd_close(&link->tool);
			cd_close(&link->device);
		}
	}
	if (fds[1].revents && !pump(job, tap->child.out, -1, &result->out))
		cd_close(&tap->child.out);
	if (fds[2].revents && !pump(job, tap->child.err, -1, &result->err))
		cd_close(&tap->child.err);
	if (fds[0].revents)
		accept_link(job, tap);
	return true;
}

static void
add_exchange(struct cd_job *job, const char *type, const struct link *link, struct cd_buf *bundle)
{
	struct cd_buf base64 = { .arena = job->arena };

	cd_base64_encode(&base64, link->reply.data, link->reply.len);
	cd_json_object(bundle,
	    CD_FIELDS(CD_STR("type", type), CD_STR("request", link->request),
	        CD_IF(link->turns.len, CD_RAW("turns", cd_fmt(job, "[%s]", link->turns.data))),
	        CD_STR("reply", cd_buf_str(&base64))));
	cd_buf_putc(bundle, '\n');
}

/* The console's port cannot be changed, so its lines come from the tool's trace. The greeting and
 * the log-in, which name the user's home, are left out. */
static void
add_console(struct cd_job *job, const char *trace, struct cd_buf *bundle)
{
	struct cd_list lines = cd_split(job->arena, trace, "\n");
	const char *asks = cd_fmt(job, ": %s: console > ", job->serial);
	const char *answers = cd_fmt(job, ": %s: console < ", job->serial);
	struct cd_buf reply = { .arena = job->arena };
	const char *request = NULL;

	for (size_t i = 0; i < lines.count; i++) {
		const char *rest = lines.items[i] + strcspn(lines.items[i], ":");
		const char *asked = cd_after(rest, asks), *answer = cd_after(rest, answers);

		if (asked) {
			request = cd_equal(asked, "auth") ? NULL : asked;
			cd_buf_resize(&reply, 0);
		}
		if (!request || !answer)
			continue;
		cd_buf_printf(&reply, "%s\r\n", answer);
		if (cd_equal(answer, "OK") || cd_after(answer, "KO")) {
			add_exchange(job, "console",
			    &(struct link){ .request = request, .reply = reply }, bundle);
			request = NULL;
		}
	}
}

bool
cd_wiretap(
    struct cd_job *job, const char *const *argv, struct cd_captured *result, struct cd_buf *bundle)
{
	struct tap tap = { .child = { .in = -1, .out = -1, .err = -1 } };
	struct cd_buf sent = { .arena = job->arena };
	int port = 0;

	*result = (struct cd_captured){ .out.arena = job->arena, .err.arena = job->arena };
	bool ok = cd_wiretap_listen(job, &tap.listener, &port);
	struct cd_command command = { argv,
		CD_LIST(cd_fmt(job, "ADB_SERVER_SOCKET=tcp:127.0.0.1:%d", port), "CD_TRACE=1"),
		.out = CD_STDIO_PIPE, .err = CD_STDIO_PIPE };
	ok = ok && cd_spawn(job, &command, &tap.child);
	while (ok && (tap.child.out >= 0 || tap.child.err >= 0))
		ok = serve_once(job, &tap, result, &sent);
	ok = ok && cd_child_wait(job, &tap.child);
	result->status = tap.child.status;
	cd_child_stop(&tap.child, 5000);
	cd_close(&tap.listener);
	for (size_t i = 0; i < tap.count; i++) {
		cd_close(&tap.links[i].tool);
		cd_close(&tap.links[i].device);
		add_exchange(job, "adb", &tap.links[i], bundle);
	}
	add_console(job, cd_buf_str(&result->err), bundle);
	return ok;
}
