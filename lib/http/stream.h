/* A buffered connection, plain or TLS, with back-pressure both ways.
 *
 * Its owner is told whenever anything may have changed. It then takes from `in`, adds to `out`,
 * and calls cd_stream_sync. It may close the stream from within that notice. */
#ifndef CD_HTTP_STREAM_H
#define CD_HTTP_STREAM_H

#include <openssl/types.h>

#include "http/net.h"

/* Reading stops while `in` holds this much; owners stop adding while the backlog does. */
enum { CD_STREAM_WINDOW = 64 * 1024 };

typedef void cd_stream_notice(void *context);

struct cd_stream {
	struct cd_buf in, out;
	bool ready;      /* connected, and through any handshake */
	bool eof;        /* nothing more will be added to `in` */
	bool broken;     /* nothing more can be sent; what is added to `out` is dropped */
	char error[120]; /* empty unless something went wrong */
	cd_stream_notice *notice;
	void *context;

	/* Private. */
	struct event_base *loop;
	struct cd_dial *dial;
	struct event *readable, *writable, *linger;
	int fd;
	SSL *tls;
	struct cd_buf sealed; /* `out` once encrypted */
	size_t sent;          /* of whichever of the two goes on the wire */
	bool reading, writing, shutting, shut;
};

/* Take over an accepted socket. */
struct cd_stream *cd_stream_open(
    struct event_base *loop, int fd, cd_stream_notice *notice, void *context);
/* Connect, and verify the server against `trust` if the origin has TLS. Output may be added at
 * once. */
struct cd_stream *cd_stream_connect(struct event_base *loop, const struct cd_origin *origin,
    SSL_CTX *trust, cd_stream_notice *notice, void *context);
/* Go on as a TLS server, taking `in` as the start of the handshake. The stream owns `tls`. */
void cd_stream_accept_tls(struct cd_stream *stream, SSL *tls);

/* Send what can be sent now, and wait for whatever is needed next. Gives no notice. */
void cd_stream_sync(struct cd_stream *stream);
/* Bytes that the kernel has yet to take. */
size_t cd_stream_backlog(const struct cd_stream *stream);
/* Close the sending half once the backlog is out. */
void cd_stream_shut(struct cd_stream *stream);

/* Both take a pointer that may be NULL, and set it so. The first closes at once. The second sends
 * the backlog and lets the peer finish sending, since a reset could destroy what it has not read.
 */
void cd_stream_close(struct cd_stream **stream);
void cd_stream_finish(struct cd_stream **stream);

#endif
