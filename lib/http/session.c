#include "http/session.h"

static enum cd_step
step(struct cd_session *session)
{
	switch (session->mode) {
	case CD_SNIFFING:
		return cd_sniff_step(session);
	case CD_HTTP:
		return cd_exchange_step(session);
	default:
		return cd_tunnel_step(session);
	}
}

/* Sending may make room, or fail, and neither gives a notice. */
static void
sync_stream(struct cd_session *session, struct cd_stream *stream)
{
	size_t backlog = stream ? cd_stream_backlog(stream) : 0;

	if (stream)
		cd_stream_sync(stream);
	session->moved |= backlog && cd_stream_backlog(stream) < backlog;
}

static void
advance(void *context)
{
	struct cd_session *session = context;
	enum cd_step result;

	session->now = cd_now();
	do {
		session->moved = false;
		session->wake_at = 0;
		result = step(session);
		if (result == CD_STEP_OVER) {
			cd_session_free(session);
			return;
		}
		sync_stream(session, session->server);
		sync_stream(session, session->client);
	} while (result == CD_STEP_AGAIN || session->moved);
	if (session->wake_at)
		cd_timer_set(session->timer, session->wake_at - session->now);
}

static void
on_timer(int fd, short what, void *session)
{
	(void)fd, (void)what;
	advance(session);
}

/* An open tunnel or event stream may be silent for as long as both of its ends are there. */
static bool
may_be_silent(const struct cd_session *session)
{
	bool joined =
	    session->client && session->server && !session->client->eof && !session->server->eof;

	return session->wake_at ||
	    (joined &&
	        (session->mode == CD_TUNNEL ||
	            (session->exchange.open && session->exchange.answer_begun)));
}

static void
on_watchdog(int fd, short what, void *context)
{
	struct cd_session *session = context;
	int64_t patience = session->proxy->patience_ms, silent = cd_now() - session->now;

	(void)fd, (void)what;
	if (silent < patience || may_be_silent(session)) {
		cd_timer_set(session->watchdog, silent < patience ? patience - silent : patience);
		return;
	}
	session->now += silent;
	if (session->exchange.open)
		cd_exchange_fail(session, 502,
		    session->request.complete ? "the answer timed out" : "the request timed out");
	cd_session_free(session);
}

struct cd_session *
cd_session_new(struct cd_port *port, int fd)
{
	struct cd_session *session = CD_HEAP(struct cd_session);
	struct cd_proxy *proxy = port->proxy;

	session->proxy = proxy;
	session->port = port;
	session->via = (struct cd_origin){ "127.0.0.1", port->listener.port };
	session->mode_at = session->now = cd_now();
	session->client = fd >= 0 ? cd_stream_open(proxy->loop, fd, advance, session) : NULL;
	session->timer = evtimer_new(proxy->loop, on_timer, session);
	session->watchdog = evtimer_new(proxy->loop, on_watchdog, session);
	cd_timer_set(session->watchdog, proxy->patience_ms);
	cd_reader_init(&session->request, HTTP_REQUEST, &cd_request_calls, session);
	cd_reader_init(&session->response, HTTP_RESPONSE, &cd_response_calls, session);
	if ((session->next = proxy->sessions))
		session->next->previous = session;
	proxy->sessions = session;
	return session;
}

void
cd_session_free(struct cd_session *session)
{
	*(session->previous ? &session->previous->next : &session->proxy->sessions) = session->next;
	if (session->next)
		session->next->previous = session->previous;
	cd_route_note_unused(session);
	cd_stream_finish(&session->client);
	(session->mode == CD_TUNNEL ? cd_stream_finish : cd_stream_close)(&session->server);
	event_free(session->timer);
	event_free(session->watchdog);
	cd_reader_free(&session->request);
	cd_reader_free(&session->response);
	cd_body_free(&session->request_body);
	cd_body_free(&session->response_body);
	cd_buf_free(&session->to_server.bytes);
	cd_buf_free(&session->to_client.bytes);
	cd_arena_free(&session->arena);
	free(session);
}

void
cd_session_wake(struct cd_session *session)
{
	event_active(session->timer, EV_TIMEOUT, 0);
}

bool
cd_session_reached(struct cd_session *session, int64_t time)
{
	if (time > session->now && (!session->wake_at || time < session->wake_at))
		session->wake_at = time;
	return time <= session->now;
}

void
cd_session_connect(struct cd_session *session, const struct cd_origin *origin)
{
	struct cd_proxy *proxy = session->proxy;

	if (session->server && cd_origin_equal(origin, &session->server_origin))
		return;
	cd_stream_close(&session->server);
	session->server_origin = *origin;
	session->server = cd_stream_connect(proxy->loop, origin, proxy->trust, advance, session);
}
