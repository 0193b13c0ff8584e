/* An HTTP client for whole, small messages. It verifies certificates, follows no redirect, uses no
 * proxy and never sends a request twice. */
#ifndef CD_HTTP_CLIENT_H
#define CD_HTTP_CLIENT_H

#include "http/stream.h"

struct cd_http_request {
	const char *method; /* NULL for GET */
	const char *url;
	const char *const *headers; /* each "Name: value"; may be NULL */
	const char *body;           /* may be NULL */
	size_t body_len;
};

struct cd_http_response {
	int status;
	struct cd_list headers; /* each "Name: value" */
	struct cd_buf body;
};

/* The value of the first header of that name, in any case, or NULL. */
const char *cd_http_response_header(const struct cd_http_response *response, const char *name);

/* Fail with CD_E_UNREACHABLE unless something listens at the URL's host and port. */
bool cd_http_reachable(struct cd_job *job, const char *url);

/* Whether the line is "Name: value" with nothing in it that could start another. */
bool cd_http_header_valid(const char *line);

/* A client on the caller's loop. It keeps its connection for the next request. */
struct cd_http_client;
/* The response lasts until the client's next request. It is NULL after a failure, and `failure`
 * then holds the error. */
typedef void cd_http_answered(
    void *context, const struct cd_http_response *response, struct cd_job *failure);

/* `trust` is needed for TLS only. */
struct cd_http_client *cd_http_client_new(struct event_base *loop, const struct cd_origin *origin,
    SSL_CTX *trust, cd_http_answered *answered, void *context);
/* request->url is only the path and query here. It and the headers must be valid. */
void cd_http_client_send(
    struct cd_http_client *client, const struct cd_http_request *request, int64_t timeout_ms);
/* Not from within `answered`. */
void cd_http_client_free(struct cd_http_client *client);

#endif
