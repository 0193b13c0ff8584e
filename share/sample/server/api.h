/* The sample server's endpoints, and the bugs that can be planted in them. */
#ifndef SAMPLE_API_H
#define SAMPLE_API_H

#include "http/server.h"
#include "store.h"

struct bugs {
	bool ignores_keys;     /* a retry is applied again */
	bool ignores_versions; /* a stale edit overwrites a newer one */
	bool rewrites_all;     /* a write puts back the whole database as it read it 30 ms before */
	bool key_race;         /* an upload is inserted 2 ms after its key was looked up */
	bool last_key_only;    /* only the newest upload's key is remembered */
	bool version_race;     /* an edit is written 1 ms after its version was checked */
	bool early_ack;        /* an edit is answered 200 ms before it is committed */
	bool version_first;    /* an edit's version is checked before its key: a retry gets 409 */
	bool replay_writes;    /* a repeated edit gets its first answer, but is stored again */
};

/* "none", then the name of each bug that can be planted alone. */
extern const char *const bug_names[];
void bugs_plant(struct bugs *bugs, const char *name);

struct api {
	struct store store;
	struct bugs bugs;
	struct table committed; /* the records as readers see them, until commit_due */
	int64_t commit_due;
};

/* A cd_http_handler; the context is a struct api. */
void api_handle(struct cd_http_call *call, void *context);

#endif
