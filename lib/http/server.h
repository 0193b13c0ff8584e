/* A small HTTP server on loopback, for handlers that take whole requests and may answer later. */
#ifndef CD_HTTP_SERVER_H
#define CD_HTTP_SERVER_H

#include "http/net.h"

/* One request. It lives until it is answered, even if its client leaves. */
struct cd_http_call {
	struct cd_arena *arena; /* freed with the call */
	const char *method;
	const char *path;  /* without the query; not decoded */
	const char *query; /* after the '?', or "" */
	struct cd_buf body;
	void *data; /* the handler's own, for cd_http_later */
};

typedef void cd_http_handler(struct cd_http_call *call, void *context);

struct cd_http_server {
	cd_http_handler *handle;
	void *context;
	size_t body_limit;           /* a larger request gets 413 */
	struct cd_listener listener; /* set its port; cd_http_listen fills in the real one */
	struct event_base *loop;
};

/* Start listening; then give server->loop to cd_loop_run. */
bool cd_http_listen(struct cd_job *job, struct cd_http_server *server);

/* A request header by its lower-case name, or NULL. */
const char *cd_http_header(const struct cd_http_call *call, const char *lower);
/* Answer, after which the call is gone. `headers` is NULL or whole lines; `json` may be NULL. */
void cd_http_reply(struct cd_http_call *call, int status, const char *headers, const char *json);
/* Go on with an unanswered call in `ms`, while others are served. */
void cd_http_later(struct cd_http_call *call, int64_t ms, cd_http_handler *resume);

#endif
