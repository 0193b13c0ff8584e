/* Files of request templates. See crewdeck-requests(5). */
#ifndef CD_HTTP_TEMPLATE_H
#define CD_HTTP_TEMPLATE_H

#include "http/client.h"

struct cd_template {
	const char *method;
	const struct cd_json *path, *headers, *body, *json, *keep, *conflict;
};

struct cd_templates {
	struct cd_doc doc;
	const char *rules;  /* a path from here, or NULL */
	const char *source; /* a path on the server, or NULL */
	const struct cd_json *pick, *initial;
	struct cd_template *items; /* those of the set-up, then those of a round */
	size_t setup_count, count;
	struct cd_list secrets; /* the environment variables that they use */
};

/* Any placeholder that could never be filled in is an error. */
bool cd_templates_load(struct cd_job *job, const char *path, struct cd_templates *templates);

/* The value of a placeholder, as JSON, or NULL if it has none yet. */
typedef const char *cd_lookup(void *context, const char *name);

/* Make the request, with only its path in `url`. CD_E_NOT_FOUND if a value is missing or cannot
 * stand where it is wanted. */
bool cd_template_fill(struct cd_job *job, const struct cd_template *template, cd_lookup *lookup,
    void *context, struct cd_http_request *request);

#endif
