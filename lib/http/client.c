#include "http/client.h"

#include <openssl/ssl.h>
#include <strings.h>

#include "http/message.h"
#include "http/tls.h"

#define MAX_ANSWER_SIZE (64 * CD_MIB)

struct cd_http_client {
	struct event_base *loop;
	struct cd_origin origin;
	SSL_CTX *trust;
	cd_http_answered *answered;
	void *context;

	struct cd_stream *stream;
	struct cd_reader reader;
	struct event *timer;
	struct cd_arena arena; /* of the request under way */
	struct cd_http_response response;
	bool waiting;
};

bool
cd_http_header_valid(const char *line)
{
	size_t name_len = strcspn(line, ":");

	return line[name_len] && cd_is_token(line, name_len) &&
	    cd_is_header_value(line, strlen(line));
}

static const char *
find_header(const char *const *lines, const char *name)
{
	for (size_t len = strlen(name); lines && *lines; lines++)
		if (!strncasecmp(*lines, name, len) && (*lines)[len] == ':')
			return *lines + len + 1 + strspn(*lines + len + 1, " \t");
	return NULL;
}

const char *
cd_http_response_header(const struct cd_http_response *response, const char *name)
{
	return find_header(response->headers.items, name);
}

static void
on_body(void *context, const char *bytes, size_t len)
{
	cd_buf_add(&((struct cd_http_client *)context)->response.body, bytes, len);
}

static void
fail(struct cd_http_client *client, struct cd_code code, const char *why)
{
	struct cd_outcome outcome = { 0 };
	struct cd_job failure = { &client->arena, &outcome, CD_FOREVER };

	cd_set_error(
	    &failure, code, NULL, "%s: %s", cd_authority(&client->arena, &client->origin), why);
	cd_stream_close(&client->stream);
	event_del(client->timer);
	client->waiting = false;
	client->answered(client->context, NULL, &failure);
	cd_arena_free(&outcome.arena);
}

static void
succeed(struct cd_http_client *client)
{
	const struct cd_head *head = &client->reader.head;
	struct cd_stream *stream = client->stream;

	client->response.status = head->status;
	for (size_t i = 0; i < head->count; i++)
		cd_list_add(&client->arena, &client->response.headers,
		    cd_format(
		        &client->arena, "%s: %s", head->headers[i].name, head->headers[i].value));
	cd_buf_str(&client->response.body);
	if (!head->keep_alive || stream->eof || stream->in.len || cd_stream_backlog(stream))
		cd_stream_close(&client->stream);
	event_del(client->timer);
	client->waiting = false;
	client->answered(client->context, &client->response, NULL);
}

static void
advance(void *context)
{
	struct cd_http_client *client = context;
	struct cd_stream *stream = client->stream;
	struct cd_reader *reader = &client->reader;

	if (!client->waiting) {
		cd_stream_close(&client->stream);
		return;
	}
	for (cd_reader_feed(reader, &stream->in); reader->complete && reader->head.status < 200;) {
		cd_reader_reset(reader);
		cd_reader_feed(reader, &stream->in);
	}
	if (stream->eof && !stream->error[0])
		cd_reader_eof(reader);
	cd_stream_sync(stream);
	if (client->response.body.len > MAX_ANSWER_SIZE)
		fail(client, CD_E_LIMIT,
		    cd_format(&client->arena, "the answer is over %zu bytes", MAX_ANSWER_SIZE));
	else if (reader->complete)
		succeed(client);
	else if (reader->error)
		fail(client, CD_E_CLOSED,
		    cd_format(&client->arena, "bad answer: %s", reader->error));
	else if (stream->eof)
		fail(client, stream->ready ? CD_E_CLOSED : CD_E_UNREACHABLE,
		    stream->error[0] ? stream->error : "closed before the answer was complete");
}

static void
on_timeout(int fd, short what, void *client)
{
	(void)fd, (void)what;
	fail(client, CD_E_TIMEOUT, "no answer in time");
}

struct cd_http_client *
cd_http_client_new(struct event_base *loop, const struct cd_origin *origin, SSL_CTX *trust,
    cd_http_answered *answered, void *context)
{
	static const struct cd_reader_calls calls = { .body = on_body };
	struct cd_http_client *client = CD_HEAP(struct cd_http_client);

	*client = (struct cd_http_client){ loop, *origin, trust, answered, context };
	client->timer = evtimer_new(loop, on_timeout, client);
	cd_reader_init(&client->reader, HTTP_RESPONSE, &calls, client);
	return client;
}

/* Bytes that cannot stand in a request line are percent-encoded, and a fragment is left out. */
static void
put_target(struct cd_buf *out, const char *target)
{
	if (*target != '/')
		cd_buf_putc(out, '/');
	cd_url_encode(out, target, strcspn(target, "#"), "-._~!$&'()*+,;=:@/?%[]");
}

void
cd_http_client_send(
    struct cd_http_client *client, const struct cd_http_request *request, int64_t timeout_ms)
{
	const char *method = request->method ? request->method : "GET";

	if (!client->stream)
		client->stream = cd_stream_connect(
		    client->loop, &client->origin, client->trust, advance, client);

	struct cd_buf *out = &client->stream->out;
	cd_buf_printf(out, "%s ", method);
	put_target(out, request->url);
	cd_buf_puts(out, " HTTP/1.1\r\n");
	if (!find_header(request->headers, "host"))
		cd_put_header(out, "Host", cd_authority(&client->arena, &client->origin));
	for (const char *const *line = request->headers; line && *line; line++)
		cd_buf_printf(out, "%s\r\n", *line);
	if ((request->body || cd_is_write(method)) &&
	    !find_header(request->headers, "content-length"))
		cd_buf_printf(out, "Content-Length: %zu\r\n", request->body_len);
	cd_buf_puts(out, "\r\n");
	cd_buf_add(out, request->body, request->body_len);

	cd_reader_reset(&client->reader);
	client->reader.answers_head = cd_equal(method, "HEAD");
	cd_arena_reset(&client->arena);
	client->response = (struct cd_http_response){ .body.arena = &client->arena };
	client->waiting = true;
	cd_timer_set(client->timer, timeout_ms);
	cd_stream_sync(client->stream);
}

void
cd_http_client_free(struct cd_http_client *client)
{
	cd_stream_close(&client->stream);
	cd_reader_free(&client->reader);
	cd_arena_free(&client->arena);
	event_free(client->timer);
	free(client);
}

bool
cd_http_reachable(struct cd_job *job, const char *url)
{
	struct cd_origin origin;
	const char *rest;
	int fd;

	if (!cd_url_parse(job, url, &origin, &rest) ||
	    !cd_connect(job, origin.host, origin.port, &fd))
		return false;
	cd_close(&fd);
	return true;
}
