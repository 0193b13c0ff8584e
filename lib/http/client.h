/* An HTTP client for whole, small messages. It verifies certificates, follows no redirect, uses no
 * proxy and never sends a request twice. */
#ifndef CD_HTTP_CLIENT_H
#define CD_HTTP_CLIENT_H

#include "http/url.h"

struct cd_http_request {
	const char *method; /* NULL for GET */
	const char *url;
	const char *const *headers; /* each "Name: value"; may be NULL */
	const char *body;           /* may be NULL */
	size_t body_len;
	size_t limit; /* of the answer's body; 0 means 64 MiB */
};

struct cd_http_response {
	int status;
	struct cd_list headers; /* each "Name: value" */
	struct cd_buf body;
};

/* Send one request and wait for its answer, which lives in the job's arena. Any status is a
 * success. A bad URL or header is CD_E_USAGE; a server that is not there, CD_E_UNREACHABLE; an
 * answer that is cut off or is not HTTP, CD_E_CLOSED; one over the limit, CD_E_LIMIT. */
bool cd_http_fetch(
    struct cd_job *job, const struct cd_http_request *request, struct cd_http_response *response);

/* The value of the first header of that name, in any case, or NULL. */
const char *cd_http_response_header(const struct cd_http_response *response, const char *name);

/* Fail with CD_E_UNREACHABLE unless something listens at the URL's host and port. */
bool cd_http_reachable(struct cd_job *job, const char *url);

#endif
