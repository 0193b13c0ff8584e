/* The sample server's endpoints, and the bugs that can be planted in them. */
#ifndef SAMPLE_API_H
#define SAMPLE_API_H

#include "http/server.h"
#include "store.h"

struct bugs {
	bool ignores_keys;     /* a retry is applied again */
	bool ignores_versions; /* a stale edit overwrites a newer one */
	bool rewrites_all;     /* a write puts back the whole database as it read it 30 ms before */
};

struct api {
	struct store store;
	struct bugs bugs;
};

/* A cd_http_handler; the context is a struct api. */
void api_handle(struct cd_http_call *call, void *context);

#endif
