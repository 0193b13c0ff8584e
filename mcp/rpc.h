/* JSON-RPC replies, in the shape that each request's protocol revision wants. */
#ifndef MCP_RPC_H
#define MCP_RPC_H

#include "core/core.h"

enum rpc_error {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_NO_METHOD = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_INTERNAL_ERROR = -32603,
	RPC_UNSUPPORTED_VERSION = -32022,
};

/* Replies that go out as one array once the last is in. */
struct batch {
	struct cd_buf replies;
	size_t open;
};

/* A request that is owed an answer. Whichever function answers or drops it also frees it. */
struct reply {
	struct cd_buf id, progress_token; /* as JSON; empty if the request had none */
	bool stateless;                   /* revision 2026-07-28 */
	struct batch *batch;
	int64_t progress;
};

struct batch *batch_begin(void);
void batch_end(struct batch *batch);

struct reply *reply_begin(const struct cd_json *request, struct batch *batch);
void reply_result(struct reply *reply, const struct cd_field *fields);
void reply_error(
    struct reply *reply, enum rpc_error code, const char *message, const struct cd_field *data);
void reply_drop(struct reply *reply);

/* The result of a tool call. `image` holds a PNG or a JPEG, or is NULL. */
void reply_content(
    struct reply *reply, const char *text, size_t len, const struct cd_buf *image, bool failed);
/* Answer a tool call with the job's error, and clear that. */
void reply_failure(struct reply *reply, struct cd_job *job);
/* Tell the client, if it asked, that the work goes on. */
void reply_progress(struct reply *reply, const char *message);

#endif
