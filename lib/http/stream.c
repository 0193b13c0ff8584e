#include "http/stream.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LINGER_MS = 5000 };

static char scratch[CD_STREAM_WINDOW];

static void
note_error(struct cd_stream *stream, const char *error)
{
	if (!stream->error[0])
		snprintf(stream->error, sizeof stream->error, "%s", error);
}

static void
fail(struct cd_stream *stream, const char *error)
{
	note_error(stream, error);
	stream->eof = stream->broken = true;
}

/* Move what TLS has written to the wire's queue. */
static void
collect_sealed(struct cd_stream *stream)
{
	BIO *bio = SSL_get_wbio(stream->tls);
	size_t len = BIO_ctrl_pending(bio);

	if (len && BIO_read_ex(bio, cd_buf_reserve(&stream->sealed, len), len, &len))
		cd_buf_resize(&stream->sealed, stream->sealed.len + len);
}

static void
send_backlog(struct cd_stream *stream)
{
	struct cd_buf *wire = stream->tls ? &stream->sealed : &stream->out;

	if (stream->sent == wire->len)
		return;

	ssize_t len = send(stream->fd, wire->data + stream->sent, wire->len - stream->sent, 0);
	if (len < 0 && errno != EAGAIN && errno != EINTR) {
		/* Reading goes on: the peer may have answered before it closed. */
		note_error(stream, strerror(errno));
		stream->broken = true;
	}
	stream->sent += len > 0 ? (size_t)len : 0;
	if (stream->sent > wire->len / 2) {
		cd_buf_consume(wire, stream->sent);
		stream->sent = 0;
	}
}

static void
fail_tls(struct cd_stream *stream)
{
	unsigned long code = ERR_peek_last_error();
	long verdict = SSL_get_verify_result(stream->tls);
	const char *reason = ERR_reason_error_string(code);

	if (verdict != X509_V_OK)
		snprintf(stream->error, sizeof stream->error, "its certificate was refused: %s",
		    X509_verify_cert_error_string(verdict));
	collect_sealed(stream);
	send_backlog(stream); /* our alert */
	fail(stream, reason ? reason : "TLS failed");
}

static void
unseal(struct cd_stream *stream, const char *bytes, size_t len)
{
	int got;

	ERR_clear_error();
	BIO_write(SSL_get_rbio(stream->tls), bytes, (int)len);
	while ((got = SSL_read(stream->tls, scratch, sizeof scratch)) > 0)
		cd_buf_add(&stream->in, scratch, (size_t)got);
	stream->ready |= SSL_is_init_finished(stream->tls);

	int why = SSL_get_error(stream->tls, got);
	if (why == SSL_ERROR_ZERO_RETURN)
		stream->eof = true;
	else if (why != SSL_ERROR_WANT_READ)
		fail_tls(stream);
}

static void
seal(struct cd_stream *stream)
{
	if (stream->ready && stream->out.len) {
		ERR_clear_error();
		if (!SSL_write_ex(stream->tls, stream->out.data, stream->out.len, &(size_t){ 0 }))
			fail_tls(stream);
		cd_buf_resize(&stream->out, 0);
	}
	if (stream->ready && stream->shutting &&
	    !(SSL_get_shutdown(stream->tls) & SSL_SENT_SHUTDOWN))
		SSL_shutdown(stream->tls);
	collect_sealed(stream);
}

static void
watch(struct event *event, bool *watching, bool wanted)
{
	if (wanted && !*watching)
		event_add(event, NULL);
	else if (!wanted && *watching)
		event_del(event);
	*watching = wanted;
}

size_t
cd_stream_backlog(const struct cd_stream *stream)
{
	return stream->out.len + stream->sealed.len - stream->sent;
}

void
cd_stream_sync(struct cd_stream *stream)
{
	if (stream->fd >= 0 && stream->tls && !stream->broken)
		seal(stream);
	if (stream->fd >= 0 && !stream->broken)
		send_backlog(stream);
	if (stream->broken) {
		cd_buf_resize(&stream->out, 0);
		cd_buf_resize(&stream->sealed, 0);
		stream->sent = 0;
	}
	if (stream->fd < 0)
		return;

	bool unsent = stream->sent < (stream->tls ? stream->sealed.len : stream->out.len);
	if (stream->shutting && !stream->shut && !cd_stream_backlog(stream)) {
		shutdown(stream->fd, SHUT_WR);
		stream->shut = true;
	}
	watch(stream->writable, &stream->writing, unsent);
	watch(
	    stream->readable, &stream->reading, !stream->eof && stream->in.len < CD_STREAM_WINDOW);
}

static void
on_readable(int fd, short what, void *context)
{
	struct cd_stream *stream = context;
	ssize_t len = recv(fd, scratch, sizeof scratch, 0);

	(void)what;
	if (len > 0 && stream->tls)
		unseal(stream, scratch, (size_t)len);
	else if (len > 0)
		cd_buf_add(&stream->in, scratch, (size_t)len);
	else if (!len)
		stream->eof = true;
	else if (errno != EAGAIN && errno != EINTR)
		fail(stream, strerror(errno));
	if (stream->eof && !stream->ready)
		fail(stream, "closed during the TLS handshake");
	stream->notice(stream->context);
}

static void
on_writable(int fd, short what, void *context)
{
	struct cd_stream *stream = context;

	(void)fd, (void)what;
	cd_stream_sync(stream);
	stream->notice(stream->context);
}

static struct cd_stream *
make(struct event_base *loop, cd_stream_notice *notice, void *context)
{
	struct cd_stream *stream = CD_HEAP(struct cd_stream);

	*stream =
	    (struct cd_stream){ .notice = notice, .context = context, .loop = loop, .fd = -1 };
	return stream;
}

static void
attach_socket(struct cd_stream *stream, int fd)
{
	stream->fd = fd;
	stream->ready = !stream->tls;
	stream->readable = event_new(stream->loop, fd, EV_READ | EV_PERSIST, on_readable, stream);
	stream->writable = event_new(stream->loop, fd, EV_WRITE | EV_PERSIST, on_writable, stream);
	cd_stream_sync(stream);
}

static void
attach_tls(struct cd_stream *stream, SSL *tls)
{
	stream->tls = tls;
	stream->ready = false;
	SSL_set_bio(tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
}

struct cd_stream *
cd_stream_open(struct event_base *loop, int fd, cd_stream_notice *notice, void *context)
{
	struct cd_stream *stream = make(loop, notice, context);

	attach_socket(stream, fd);
	return stream;
}

static void
dialled(void *context, int fd, const char *error)
{
	struct cd_stream *stream = context;

	stream->dial = NULL;
	if (fd >= 0)
		attach_socket(stream, fd);
	else
		fail(stream, error);
	stream->notice(stream->context);
}

struct cd_stream *
cd_stream_connect(struct event_base *loop, const struct cd_origin *origin, SSL_CTX *trust,
    cd_stream_notice *notice, void *context)
{
	struct cd_stream *stream = make(loop, notice, context);

	if (origin->tls) {
		attach_tls(stream, SSL_new(trust));
		if (cd_host_is_address(origin->host)) {
			X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(stream->tls), origin->host);
		} else {
			SSL_set1_host(stream->tls, origin->host);
			SSL_set_tlsext_host_name(stream->tls, origin->host);
		}
		SSL_connect(stream->tls);
	}
	stream->dial = cd_dial(loop, origin, dialled, stream);
	return stream;
}

void
cd_stream_accept_tls(struct cd_stream *stream, SSL *tls)
{
	struct cd_buf hello = stream->in;

	/* What is still to be sent in the clear goes ahead of the handshake. */
	stream->sealed = stream->out;
	stream->in = stream->out = (struct cd_buf){ 0 };
	attach_tls(stream, tls);
	SSL_set_accept_state(tls);
	unseal(stream, hello.data, hello.len);
	cd_buf_free(&hello);
}

void
cd_stream_shut(struct cd_stream *stream)
{
	stream->shutting = true;
	cd_stream_sync(stream);
}

void
cd_stream_close(struct cd_stream **pointer)
{
	struct cd_stream *stream = *pointer;

	*pointer = NULL;
	if (!stream)
		return;
	if (stream->dial)
		cd_dial_cancel(stream->dial);
	if (stream->readable) {
		event_free(stream->readable);
		event_free(stream->writable);
	}
	if (stream->linger)
		event_free(stream->linger);
	cd_close(&stream->fd);
	SSL_free(stream->tls);
	cd_buf_free(&stream->in);
	cd_buf_free(&stream->out);
	cd_buf_free(&stream->sealed);
	free(stream);
}

static void
stop_lingering(int fd, short what, void *context)
{
	struct cd_stream *stream = context;

	(void)fd, (void)what;
	cd_stream_close(&stream);
}

static void
linger(void *context)
{
	struct cd_stream *stream = context;

	cd_buf_resize(&stream->in, 0);
	cd_stream_shut(stream);
	if (stream->broken || (stream->eof && stream->shut))
		cd_stream_close(&stream);
	else if (!stream->shut)
		cd_timer_set(stream->linger, 12 * LINGER_MS);
}

void
cd_stream_finish(struct cd_stream **pointer)
{
	struct cd_stream *stream = *pointer;

	*pointer = NULL;
	if (!stream)
		return;
	stream->notice = linger;
	stream->context = stream;
	stream->linger = evtimer_new(stream->loop, stop_lingering, stream);
	cd_timer_set(stream->linger, LINGER_MS);
	linger(stream);
}
