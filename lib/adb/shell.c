/* Shell protocol v2: packets of one id byte, a 32-bit length and data. */
#include "adb/shell.h"

#include <errno.h>
#include <unistd.h>

#include "adb/wire.h"

enum packet { STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN };
enum { HEADER = 5, PIECE = 32 * 1024, LARGEST_PACKET = 4 << 20, READ_TRIES = 3 };

struct session {
	struct cd_shell_stream *stream;
	int fd;
	int input; /* -1 once it has ended */
	struct cd_buf received, unsent;
	bool ended;
};

/* Make a packet of the `len` bytes that lie in reserved room, after space for a header. */
static void
queue_packet(struct session *session, enum packet id, size_t len)
{
	char *header = cd_buf_reserve(&session->unsent, HEADER + len);

	header[0] = (char)id;
	put_le32(header + 1, (uint32_t)len);
	cd_buf_resize(&session->unsent, session->unsent.len + HEADER + len);
}

static bool
read_input(struct cd_job *job, struct session *session)
{
	char *room = cd_buf_reserve(&session->unsent, HEADER + PIECE);
	size_t got;

	if (!cd_read_some(job, session->input, room + HEADER, PIECE, &got))
		return false;
	queue_packet(session, got ? STDIN : CLOSE_STDIN, got);
	if (!got)
		session->input = -1;
	return true;
}

/* A command need not read its input, so failing to send it is no error. */
static void
send_input(struct session *session)
{
	ssize_t sent = write(session->fd, session->unsent.data, session->unsent.len);

	if (sent >= 0) {
		cd_buf_consume(&session->unsent, (size_t)sent);
	} else if (errno != EAGAIN && errno != EINTR) {
		cd_buf_resize(&session->unsent, 0);
		session->input = -1;
	}
}

static bool
deliver(struct cd_job *job, struct session *session, enum packet id, const char *data, size_t len)
{
	struct cd_shell_stream *stream = session->stream;

	if (id == EXIT && len == 1) {
		stream->status = (unsigned char)*data;
		session->ended = true;
	} else if (id == STDOUT || id == STDERR) {
		cd_trace(job, "shell", "<", data, len);
		session->ended = !stream->output(job, stream->context, (int)id, data, len);
	}
	return !job->outcome->code.name;
}

static bool
receive(struct cd_job *job, struct session *session)
{
	struct cd_buf *received = &session->received;
	size_t got, at = 0;

	if (!cd_read_some(job, session->fd, cd_buf_reserve(received, PIECE), PIECE, &got))
		return false;
	if (!got)
		return cd_fail(job, CD_E_CLOSED, "cd-ls",
		    "the connection dropped before the command's status arrived");
	cd_buf_resize(received, received->len + got);
	while (!session->ended && received->len - at >= HEADER) {
		const char *packet = received->data + at;
		size_t len = get_le32(packet + 1);

		if (len > LARGEST_PACKET)
			return cd_fail(job, CD_E_UNEXPECTED, "cd-doctor",
			    "the device's shell sent a broken packet");
		if (received->len - at < HEADER + len)
			break;
		if (!deliver(job, session, (enum packet)packet[0], packet + HEADER, len))
			return false;
		at += HEADER + len;
	}
	cd_buf_consume(received, at);
	return true;
}

/* Output is read while input is sent, or a command such as cat would block both. */
static bool
step(struct cd_job *job, struct session *session)
{
	if (session->unsent.len)
		send_input(session);
	if (session->input < 0 && !session->unsent.len)
		return receive(job, session);

	struct pollfd fds[] = {
		{ session->fd, session->unsent.len ? POLLIN | POLLOUT : POLLIN },
		{ session->unsent.len ? -1 : session->input, POLLIN },
	};
	return cd_poll(job, fds, CD_COUNT(fds)) && (!fds[1].revents || read_input(job, session)) &&
	    (!(fds[0].revents & ~POLLOUT) || receive(job, session));
}

bool
cd_shell_stream(struct cd_job *job, const char *command, struct cd_shell_stream *stream)
{
	struct session session = { stream, .input = stream->has_input ? stream->input_fd : -1 };

	/* An empty command would ask for an interactive shell. */
	bool ok =
	    cd_adb_open(job, cd_fmt(job, "shell,v2,raw:%s", *command ? command : ":"), &session.fd);

	stream->status = 0;
	if (ok)
		cd_clear_error(job);
	if (!stream->has_input)
		queue_packet(&session, CLOSE_STDIN, 0);
	while (ok && !session.ended)
		ok = step(job, &session);
	cd_close(&session.fd);
	cd_buf_free(&session.received);
	cd_buf_free(&session.unsent);
	return ok;
}

static bool
keep(struct cd_job *job, void *context, int fd, const char *bytes, size_t len)
{
	struct cd_captured *result = context;

	cd_buf_add(fd == STDOUT ? &result->out : &result->err, bytes, len);
	return result->out.len + result->err.len <= 64 * CD_MIB ||
	    cd_fail(job, CD_E_UNEXPECTED, NULL, "the command wrote more than 64 MiB");
}

static void
start_capture(struct cd_job *job, struct cd_captured *result)
{
	*result = (struct cd_captured){ .out.arena = job->arena, .err.arena = job->arena };
	cd_buf_str(&result->out);
	cd_buf_str(&result->err);
}

bool
cd_shell(struct cd_job *job, const char *command, struct cd_captured *result)
{
	struct cd_shell_stream stream = { keep, result };

	start_capture(job, result);
	bool ok = cd_shell_stream(job, command, &stream);
	result->status = stream.status;
	return ok;
}

bool
cd_shell_read(struct cd_job *job, const char *command, struct cd_captured *result)
{
	for (int tries = 1; !cd_shell(job, command, result); tries++)
		if (tries == READ_TRIES || !cd_failed_with(job, CD_E_CLOSED) ||
		    !cd_pause(job, 100 * tries))
			return false;
	return true;
}

bool
cd_shell_succeeded(struct cd_job *job, const char *command, struct cd_captured *result)
{
	if (!result->status)
		return true;

	const char *said =
	    cd_fmt(job, "%.600s\n%.600s", cd_buf_str(&result->err), cd_buf_str(&result->out));
	return cd_fail(job, CD_E_COMMAND, "cd-doctor", "`%.200s` exited with %d: %s", command,
	    result->status, cd_trim(job->arena, said));
}

bool
cd_shell_ok(struct cd_job *job, const char *command, const char **out)
{
	struct cd_captured result;

	if (!cd_shell(job, command, &result) || !cd_shell_succeeded(job, command, &result))
		return false;
	if (out)
		*out = result.out.data;
	return true;
}

/* Outputs may hold NULs, which strstr would stop at. */
static const char *
find_mark(const char *at, const char *end, const char *mark)
{
	for (; (at = memchr(at, *mark, (size_t)(end - at))); at++)
		if (cd_after(at, mark))
			return at;
	return NULL;
}

bool
cd_shell_batch(struct cd_job *job, const char *const *commands, struct cd_captured *results)
{
	/* Unguessable enough that no text on the device holds it by chance. */
	const char *mark = cd_fmt(job, "~%llx.%lx:", (unsigned long long)cd_now(), (long)getpid());
	struct cd_buf script = { .arena = job->arena };
	struct cd_captured all;

	for (size_t i = 0; commands[i]; i++)
		cd_buf_printf(&script, "( %s\n) 2>&1; echo \"%s$?\"\n", commands[i], mark);
	if (!cd_shell(job, cd_buf_str(&script), &all))
		return false;

	const char *at = all.out.data, *end = at + all.out.len;
	for (size_t i = 0; commands[i]; i++) {
		const char *found = find_mark(at, end, mark);
		char *line_end;

		if (!found)
			return cd_fail(job, CD_E_UNEXPECTED, "cd-doctor",
			    "the shell ended during `%.200s`: %.600s", commands[i], all.err.data);
		start_capture(job, &results[i]);
		cd_buf_add(&results[i].out, at, (size_t)(found - at));
		results[i].status = (int)strtol(found + strlen(mark), &line_end, 10);
		at = line_end + (line_end < end);
	}
	return true;
}
