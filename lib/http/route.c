/* What a connection speaks, and where its requests go. */
#include <stdio.h>

#include "http/session.h"

/* How long a tunnel may stay silent before we take it that the server speaks first. */
enum { SNIFF_MS = 300 };
/* A client that checks a pin hangs up at once; one that connected ahead of need, much later. */
enum { PIN_CHECK_MS = 5000 };
enum { TLS_HANDSHAKE = 0x16 };

#define EMULATOR_HOST "10.0.2.2"
#define TUNNEL_OPEN "HTTP/1.1 200 Connection established\r\n\r\n"

static bool
is_own_port(const struct cd_proxy *proxy, int port)
{
	for (size_t i = 0; i < proxy->names.count; i++)
		if (proxy->ports[i].listener.port == port)
			return true;
	return false;
}

static bool
is_excepted(const struct cd_proxy *proxy, int port)
{
	for (size_t i = 0; i < proxy->options->except.count; i++)
		if (proxy->excepted[i] == port)
			return true;
	return false;
}

static struct cd_origin
as_seen_from_here(struct cd_origin origin)
{
	if (!strcmp(origin.host, EMULATOR_HOST))
		snprintf(origin.host, sizeof origin.host, "127.0.0.1");
	return origin;
}

static bool
means_target(const struct cd_session *session, const char *host, int port)
{
	const struct cd_proxy *proxy = session->proxy;
	const struct cd_origin *target = &proxy->target;

	for (const struct cd_origin *alias = proxy->aliases; alias->host[0]; alias++)
		if (!strcmp(alias->host, host) && (!alias->port || alias->port == port))
			return true;
	if (is_excepted(proxy, port) && (!strcmp(host, EMULATOR_HOST) || cd_host_is_loopback(host)))
		return false;
	if (!strcmp(host, EMULATOR_HOST) || (port == target->port && !strcmp(host, target->host)))
		return true;
	return cd_host_is_loopback(host) &&
	    (session->port->phone || is_own_port(proxy, port) ||
	        (port == target->port && cd_host_is_loopback(target->host)));
}

static void
enter(struct cd_session *session, int mode)
{
	session->mode = mode;
	session->mode_at = session->now;
}

static void
note_undecoded(struct cd_session *session, const char *cause, const char *error)
{
	if (session->proxy->state != CD_ROUND_NONE)
		cd_log_undecoded(&session->proxy->log, session->port->name,
		    session->name[0] ? session->name : session->via.host, cause, error);
}

void
cd_route_note_unused(struct cd_session *session)
{
	const struct cd_stream *client = session->client;

	if (!session->decoded || session->used || !client || !client->eof)
		return;
	if (!client->ready)
		note_undecoded(session, "untrusted", client->error);
	else if (session->now - session->mode_at < PIN_CHECK_MS)
		note_undecoded(
		    session, "unused", "closed after the handshake, as a client that pins does");
}

static enum cd_step
open_tunnel(struct cd_session *session, struct cd_origin origin)
{
	struct cd_exchange *exchange = &session->exchange;

	*exchange = (struct cd_exchange){
		.entry = { .method = "CONNECT",
		    .path =
		        cd_format(&session->arena, "%s:%d", session->via.host, session->via.port),
		    .host = session->name[0] ? session->name : session->via.host }
	};
	cd_exchange_open(session);
	origin = as_seen_from_here(origin);
	origin.tls = false;
	cd_stream_close(&session->server);
	cd_session_connect(session, &origin);
	enter(session, CD_TUNNEL);
	return CD_STEP_AGAIN;
}

/* We cannot read HTTP/2, but the app can go on working if the target speaks it the same way. */
static enum cd_step
pass_http2(struct cd_session *session, bool tls)
{
	note_undecoded(session, "http2", "the client offers no HTTP/1");
	return session->proxy->target.tls == tls ? open_tunnel(session, session->proxy->target)
	                                         : CD_STEP_OVER;
}

static enum cd_step
decode(struct cd_session *session, const char *host)
{
	struct cd_proxy *proxy = session->proxy;

	if (!proxy->ca.server && !cd_ca_open(proxy->job, &proxy->ca)) {
		cd_report_error(proxy->job);
		return CD_STEP_OVER;
	}
	cd_stream_accept_tls(session->client, cd_ca_serve(&proxy->ca, host));
	if (session->client->broken) {
		note_undecoded(session, "handshake", session->client->error);
		return CD_STEP_OVER;
	}
	session->decoded = true;
	enter(session, CD_HTTP);
	return CD_STEP_AGAIN;
}

static enum cd_step
sniff_tls(struct cd_session *session)
{
	const struct cd_buf *in = &session->client->in;
	struct cd_hello hello;

	if (!cd_hello_read(in->data, in->len, &hello) && in->len < CD_STREAM_WINDOW)
		return session->client->eof ? CD_STEP_OVER : CD_STEP_WAIT;
	memcpy(session->name, hello.host, sizeof session->name);

	const char *host = hello.host[0] ? hello.host : session->via.host;
	bool wanted = means_target(session, host, session->via.port);
	if (!wanted && session->tunnelled)
		return open_tunnel(session, session->via);
	/* Nobody gets a certificate for a name that is not the target's. */
	return hello.lacks_http1 ? pass_http2(session, true)
	                         : decode(session, wanted ? host : session->via.host);
}

static enum cd_step
sniff_tunnel(struct cd_session *session)
{
	const struct cd_stream *client = session->client;
	const char *text = client->in.len ? client->in.data : "", *line_end = strstr(text, "\r\n");
	const char *after_method = text + strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-");
	bool may_be_http =
	    after_method == text + client->in.len || (after_method > text && *after_method == ' ');

	if (may_be_http && line_end && line_end - text > 9 && cd_after(line_end - 9, " HTTP/1.")) {
		enter(session, CD_HTTP);
		return CD_STEP_AGAIN;
	}
	/* What may be meant for the target is not given up on just because it is slow. */
	bool patient = session->via.port == 443 ||
	    session->via.port == session->proxy->target.port ||
	    means_target(session, session->via.host, session->via.port);
	if (may_be_http && !line_end && !client->eof &&
	    !cd_session_reached(session, session->mode_at + (patient ? 10 * SNIFF_MS : SNIFF_MS)))
		return CD_STEP_WAIT;
	return client->eof && !client->in.len ? CD_STEP_OVER : open_tunnel(session, session->via);
}

enum cd_step
cd_sniff_step(struct cd_session *session)
{
	const char *text = cd_buf_str(&session->client->in);

	if (*text == TLS_HANDSHAKE)
		return sniff_tls(session);
	if (cd_after(text, "PRI * HTTP/2") &&
	    means_target(session, session->via.host, session->via.port))
		return pass_http2(session, false);
	if (session->tunnelled)
		return sniff_tunnel(session);
	if (!session->client->in.len)
		return session->client->eof ? CD_STEP_OVER : CD_STEP_WAIT;
	enter(session, CD_HTTP);
	return CD_STEP_AGAIN;
}

bool
cd_route_connect(struct cd_session *session)
{
	const char *authority = session->request.head.target;
	struct cd_origin *via = &session->via;

	via->port = 0;
	if (session->decoded || !cd_authority_parse(authority, strlen(authority), via) ||
	    !via->port)
		return false;
	session->tunnelled = true;
	cd_reader_reset(&session->request);
	/* The emulator asks for addresses, so only what follows can tell whose traffic it is. */
	session->owes_reply =
	    !cd_host_is_address(via->host) && !means_target(session, via->host, via->port);
	if (session->owes_reply) {
		open_tunnel(session, *via);
	} else {
		cd_buf_puts(&session->client->out, TUNNEL_OPEN);
		enter(session, CD_SNIFFING);
	}
	return true;
}

/* False once this direction is finished. */
static bool
pump(struct cd_session *session, struct cd_stream *from, struct cd_stream *to)
{
	if (from->in.len && cd_stream_backlog(to) < CD_STREAM_WINDOW) {
		cd_buf_add(&to->out, from->in.data, from->in.len);
		cd_buf_resize(&from->in, 0);
		session->moved = true;
	}
	if (from->eof && !from->in.len)
		cd_stream_shut(to);
	return !to->broken && (!from->eof || from->in.len);
}

enum cd_step
cd_tunnel_step(struct cd_session *session)
{
	struct cd_stream *client = session->client, *server = session->server;

	if (session->exchange.open && !server->ready && server->eof) {
		session->exchange.answer_begun = !session->owes_reply;
		cd_exchange_fail(session, 502, server->error);
		return CD_STEP_OVER;
	}
	if (!server->ready)
		return CD_STEP_WAIT;
	if (session->exchange.open) {
		session->exchange.entry.status = 200;
		cd_exchange_close(session, NULL);
		cd_buf_puts(&client->out, session->owes_reply ? TUNNEL_OPEN : "");
	}

	bool up = pump(session, client, server), down = pump(session, server, client);
	bool reset =
	    (client->eof && client->broken && !up) || (server->eof && server->broken && !down);
	return (up || down) && !reset ? CD_STEP_WAIT : CD_STEP_OVER;
}

/* Host passes unchanged, unless it names this machine while the target is another, which would
 * not know itself by that name. */
static const char *
host_to_send(struct cd_session *session, const char *given)
{
	const struct cd_origin *origin = &session->exchange.origin;
	struct cd_origin named;

	if (given &&
	    (session->exchange.entry.host || cd_host_is_loopback(origin->host) ||
	        !cd_authority_parse(given, strlen(given), &named) ||
	        (!cd_host_is_loopback(named.host) && strcmp(named.host, EMULATOR_HOST) != 0)))
		return given;
	return cd_authority(&session->arena, origin);
}

const char *
cd_route_request(struct cd_session *session)
{
	struct cd_proxy *proxy = session->proxy;
	struct cd_exchange *exchange = &session->exchange;
	const char *path = session->request.head.target,
	           *host = cd_head_get(&session->request.head, "host");
	bool absolute = *path != '/' && *path != '*';
	struct cd_origin asked = session->via;

	if (absolute && !cd_url_split(path, &asked, &path))
		return NULL;
	exchange->entry.path =
	    absolute && *path != '/' ? cd_format(&session->arena, "/%s", path) : path;
	exchange->origin = proxy->target;
	if (session->decoded || (!absolute && !session->tunnelled) ||
	    means_target(session, asked.host, asked.port))
		return host_to_send(session, host);

	struct cd_origin named = asked;
	if (host && cd_host_is_address(asked.host) &&
	    cd_authority_parse(host, strlen(host), &named) &&
	    means_target(session, named.host, asked.port))
		return host_to_send(session, host);
	if (asked.tls && !proxy->trust && !cd_tls_trust(proxy->job, NULL, &proxy->trust)) {
		cd_report_error(proxy->job);
		return NULL;
	}
	exchange->origin = as_seen_from_here(asked);
	exchange->entry.host = cd_authority(&session->arena, &named);
	return host_to_send(session, host);
}
