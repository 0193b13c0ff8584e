/* Seeded users who send templated requests, through a proxy that loses answers and keeps the log.
 */
#ifndef CD_HTTP_HAMMER_H
#define CD_HTTP_HAMMER_H

#include "http/proxy.h"
#include "http/template.h"

struct cd_hammer {
	const char *url;
	struct cd_templates templates;
	struct cd_list headers; /* for every request */
	int64_t users, repeat, jitter_ms;
	struct cd_round round; /* its seed is the users' too */
	bool overwrite;
	/* Follows a JSON Pointer; the judge has that, and lib/http does not depend on it. */
	const struct cd_json *(*field_at)(
	    struct cd_arena *arena, const struct cd_json *root, const char *pointer);
};

/* Run every user to its end, and write the `hammer` record. */
bool cd_hammer_run(struct cd_job *job, const struct cd_hammer *hammer);

#endif
