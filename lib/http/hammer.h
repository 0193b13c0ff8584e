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
	const char *requests, *rules, *source; /* or NULL */
	bool allow_remote;
};

/* hammer-trial.c. Check the options and the rules, and load the templates; send nothing. */
bool cd_hammer_prepare(struct cd_job *job, struct cd_hammer *hammer);
/* Run the users, then have cd-judge give the verdict. */
bool cd_hammer_try(struct cd_job *job, const struct cd_hammer *given);

/* hammer.c. Run every user to its end, and write the `hammer` record. *accepted counts the writes
 * after the set-up that got a status below 400. */
bool cd_hammer_run(struct cd_job *job, const struct cd_hammer *hammer, int64_t *accepted);

#endif
