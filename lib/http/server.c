#include "http/server.h"

#include "http/message.h"
#include "http/stream.h"

struct connection {
	struct cd_http_call call; /* first, so that a call leads back here */
	struct cd_http_server *server;
	struct cd_stream *stream;
	struct cd_reader reader;
	struct cd_arena arena;
	struct event *timer;
	cd_http_handler *resume;
	bool busy; /* a handler has the call */
	bool answered, too_large;
};

static void
on_head(void *context)
{
	struct connection *connection = context;
	const struct cd_head *head = &connection->reader.head;
	const char *query = strchr(head->target, '?');
	size_t path_len = query ? (size_t)(query - head->target) : strlen(head->target);

	connection->call = (struct cd_http_call){ &connection->arena, head->method,
		cd_strndup(&connection->arena, head->target, path_len), query ? query + 1 : "",
		{ .arena = &connection->arena } };
	connection->too_large = head->length > (int64_t)connection->server->body_limit;
	if (!connection->too_large && cd_head_lists(head, "expect", "100-continue"))
		cd_buf_puts(&connection->stream->out, "HTTP/1.1 100 Continue\r\n\r\n");
}

static void
on_body(void *context, const char *bytes, size_t len)
{
	struct connection *connection = context;

	connection->too_large |= connection->call.body.len + len > connection->server->body_limit;
	if (!connection->too_large)
		cd_buf_add(&connection->call.body, bytes, len);
}

static void
hang_up(struct connection *connection)
{
	cd_stream_finish(&connection->stream);
	cd_reader_free(&connection->reader);
	cd_arena_free(&connection->arena);
	event_free(connection->timer);
	free(connection);
}

/* Serve requests for as long as that needs no waiting. False when the connection is over. */
static bool
serve(struct connection *connection)
{
	struct cd_reader *reader = &connection->reader;
	struct cd_stream *stream = connection->stream;

	while (!connection->busy) {
		if (connection->answered) {
			if (!reader->head.keep_alive || reader->head.http10)
				return false;
			cd_reader_reset(reader);
			cd_arena_reset(&connection->arena);
			connection->answered = false;
		}
		cd_stream_sync(stream);
		if (cd_stream_backlog(stream) >= CD_STREAM_WINDOW)
			return true;
		cd_reader_feed(reader, &stream->in);
		if (reader->error || connection->too_large) {
			cd_put_response_head(
			    &stream->out, reader->error ? 400 : 413, "Connection: close\r\n", 0);
			return false;
		}
		if (!reader->complete)
			return !stream->eof;
		connection->busy = true;
		connection->server->handle(&connection->call, connection->server->context);
	}
	return true;
}

static void
advance(void *context)
{
	struct connection *connection = context;

	if (serve(connection))
		cd_stream_sync(connection->stream);
	else
		hang_up(connection);
}

static void
on_timer(int fd, short what, void *context)
{
	struct connection *connection = context;
	cd_http_handler *resume = connection->resume;

	(void)fd, (void)what;
	connection->resume = NULL;
	if (resume)
		resume(&connection->call, connection->server->context);
	else
		advance(connection);
}

static void
accepted(struct cd_listener *listener, int fd)
{
	static const struct cd_reader_calls calls = { on_head, on_body };
	struct connection *connection = CD_HEAP(struct connection);

	connection->server = listener->context;
	connection->stream = cd_stream_open(connection->server->loop, fd, advance, connection);
	connection->timer = evtimer_new(connection->server->loop, on_timer, connection);
	cd_reader_init(&connection->reader, HTTP_REQUEST, &calls, connection);
}

bool
cd_http_listen(struct cd_job *job, struct cd_http_server *server)
{
	server->listener.accepted = accepted;
	server->listener.context = server;
	return cd_loop_new(job, &server->loop) && cd_listen(job, server->loop, &server->listener);
}

const char *
cd_http_header(const struct cd_http_call *call, const char *lower)
{
	return cd_head_get(&((const struct connection *)call)->reader.head, lower);
}

void
cd_http_reply(struct cd_http_call *call, int status, const char *headers, const char *json)
{
	struct connection *connection = (struct connection *)call;
	struct cd_buf *out = &connection->stream->out;
	const char *lines = cd_format(call->arena, "%s%s%s", headers ? headers : "",
	    json ? "Content-Type: application/json\r\n" : "",
	    connection->reader.head.keep_alive ? "" : "Connection: close\r\n");

	if (cd_put_response_head(out, status, lines, json ? strlen(json) : 0) && json &&
	    !cd_equal(call->method, "HEAD"))
		cd_buf_puts(out, json);
	connection->busy = false;
	connection->answered = true;
	/* Any handler may be answering, so the connection goes on from the loop. */
	event_active(connection->timer, EV_TIMEOUT, 0);
}

void
cd_http_later(struct cd_http_call *call, int64_t ms, cd_http_handler *resume)
{
	struct connection *connection = (struct connection *)call;

	connection->resume = resume;
	event_del(connection->timer);
	cd_timer_set(connection->timer, ms);
}
