/* One HTTP request through the curl program. Nothing of the request appears in its argv. */
#ifndef CD_FLOW_CURL_H
#define CD_FLOW_CURL_H

#include "core/core.h"

struct cd_form_part {
	const char *name;
	const char *value; /* or */
	const char *file, *media_type;
};

struct cd_curl_request {
	const char *method, *url;
	struct cd_list headers; /* "Name: value" */
	const char *body;       /* or */
	struct cd_form_part *parts;
	size_t part_count;
	bool follows_redirects;
	size_t limit; /* of the answer's body */
};

struct cd_curl_response {
	int status;
	struct cd_list headers; /* of the last answer, "Name: value" */
	const char *body;
	size_t body_len;
};

/* Any status is an answer. No answer is CD_E_UNREACHABLE, quoting curl. */
bool cd_curl(
    struct cd_job *job, const struct cd_curl_request *request, struct cd_curl_response *response);

#endif
